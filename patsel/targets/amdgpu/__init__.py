"""All that is particular to AMDGPU. `target.py` joins the parts."""
