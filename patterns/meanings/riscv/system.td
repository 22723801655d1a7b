// Calls, returns, traps and control registers. Each node is uninterpreted, so only its operands are compared.

defm : PatselEffect<"riscv_ret_glue", ["PseudoRET"], (ins)>;
defm : PatselEffect<"riscv_sret_glue", ["SRET"], (ins)>;
defm : PatselEffect<"riscv_mret_glue", ["MRET"], (ins)>;
defm : PatselEffect<"riscv_mnret_glue", ["MNRET"], (ins)>;
defm : PatselEffect<"trap", ["UNIMP"], (ins)>;
defm : PatselEffect<"debugtrap", ["EBREAK"], (ins)>;
defm : PatselEffect<"callseq_start", ["ADJCALLSTACKDOWN"], (ins i32:$a, i32:$b)>;
defm : PatselEffect<"callseq_end", ["ADJCALLSTACKUP"], (ins i32:$a, i32:$b)>;

class PatselRVControlRegister<string name, int number> {
  string Name = name;
  int Number = number;
}

foreach xlen = PatselXLens in {
  defvar target = (ins xlen:$to);
  defm : PatselEffect<"riscv_call", ["PseudoCALL", "PseudoCALLIndirect", "PseudoCALLIndirectNonX7"], target>;
  defm : PatselEffect<"riscv_tail", ["PseudoTAIL", "PseudoTAILIndirect", "PseudoTAILIndirectNonX7"], target>;
  defm : PatselEffect<"riscv_sw_guarded_call", ["PseudoCALLIndirectX7"], target>;
  defm : PatselEffect<"riscv_sw_guarded_tail", ["PseudoTAILIndirectX7"], target>;
  defm : PatselEffect<"riscv_probed_alloca", ["PROBED_STACKALLOC_DYN"], target>;

  def : Uninterpreted<(xlen (RecordNamed<"riscv_read_csr"> xlen:$csr))>;
  def : Uninterpreted<(xlen (RecordNamed<"riscv_swap_csr"> xlen:$csr, xlen:$x))>;
  foreach verb = ["write", "set", "clear"] in
    def : Uninterpreted<(RecordNamed<"riscv_" # verb # "_csr"> xlen:$csr, xlen:$x)>;

  foreach csr = [PatselRVControlRegister<"FFLAGS", 1>, PatselRVControlRegister<"FRM", 2>,
                 PatselRVControlRegister<"FCSR", 3>, PatselRVControlRegister<"VXRM", 10>] in {
    defvar number = (xlen csr.Number);
    def : PatselMeaning<"Read" # csr.Name, (ins), (xlen (RecordNamed<"riscv_read_csr"> number))>;
    foreach suffix = ["", "Imm"] in {
      def : PatselMeaning<"Swap" # csr.Name # suffix, (ins xlen:$x),
                          (xlen (RecordNamed<"riscv_swap_csr"> number, $x))>;
      foreach verb = ["Write", "Set", "Clear"] in
        def : PatselMeaning<verb # csr.Name # suffix, (ins xlen:$x),
                            (RecordNamed<"riscv_" # !tolower(verb) # "_csr"> number, $x)>;
    }
  }
}
