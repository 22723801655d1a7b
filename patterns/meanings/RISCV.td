// RISC-V's scalar instructions, from the ISA's specification, and the nodes that LLVM's back end defines.
include "meanings/common.td"

foreach xlen = [i32, i64] in {
  def : PatselMeaning<"X0", (ins), (xlen 0)>;
  def : PatselMeaning<"ADD", (ins xlen:$a, xlen:$b), (add $a, $b)>;
  def : PatselMeaning<"ADDI", (ins xlen:$a, xlen:$k), (add $a, (PatselSigned<xlen, 12> $k))>;
  def : PatselMeaning<"BLT", (ins xlen:$a, xlen:$b, bb:$to), (brcc SETLT, $a, $b, $to)>;
  def : PatselMeaning<"riscv_brcc", (ins xlen:$a, xlen:$b, SETLT, bb:$to), (brcc SETLT, $a, $b, $to)>;
}
