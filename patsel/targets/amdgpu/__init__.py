"""Everything specific to AMDGPU. `target.py` joins the parts."""
