"""The ice game's solver: stones that curl, spin and rub, by the FCV1 model of DigitalCurling."""
