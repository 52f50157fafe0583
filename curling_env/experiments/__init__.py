"""What any experiment needs: its recipe, the runner, the method and the report."""
