"""The ladder: one rating from games against ever stronger players, whose own ratings are fixed."""
