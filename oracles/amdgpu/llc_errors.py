"""Real "Cannot select" errors from `llc`, as input for the reader of DAG dumps."""

import subprocess

from oracles.tools import tool

# The first GCN processors have no V_PERM_B32 and no flat instructions.
PERM = """
declare i32 @llvm.amdgcn.perm(i32, i32, i32)
define i32 @f(i32 %a, i32 inreg %s, i8 addrspace(3)* %p, i32 addrspace(3)* %q, float %x) {
  %byte = load volatile i8, i8 addrspace(3)* %p
  %wide = zext i8 %byte to i32
  %old = atomicrmw add i32 addrspace(3)* %q, i32 %a monotonic
  %sum = add nuw nsw i32 %wide, %s
  %less = fcmp olt float %x, 2.5
  %chosen = select i1 %less, i32 %sum, i32 -5
  %r = call i32 @llvm.amdgcn.perm(i32 %chosen, i32 %old, i32 77)
  ret i32 %r
}"""
STORE = """
define void @f(i64 %a, i64* %p) {
  %v = add i64 %a, 3
  store atomic i64 %v, i64* %p monotonic, align 8
  ret void
}"""


def cannot_select(version, ir, *options):
    command = [tool(f"llc-{version}"), "-mtriple=amdgcn", "-mcpu=tahiti", "-o", "-", *options]
    done = subprocess.run(
        command, input=ir.encode(), capture_output=True, env={"LLVM_DISABLE_SYMBOLIZATION": "1"}
    )
    assert b"Cannot select" in done.stderr
    return done.stderr
