"""The switch-time study (paper, section 3.5 and Figure 3)."""
