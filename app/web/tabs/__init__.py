"""The page's tabs, a module each. A class lays its tab out and handles its events."""
