// Uniform loads of constant memory. The instructions ignore an address's low bits, so the smrd_
// fragments ask for alignment.
include "shared/modes.td"

// Each outranks the global loads, which match too. SMRDImm takes any address, so it comes last.
multiclass ScalarLoad<SDPatternOperator op, ValueType type, string name> {
  defvar withBoth = !cast<Instruction>("S_LOAD_" # name # "_SGPR_IMM");
  let AddedComplexity = 102 in
  def _Both : GCNPat<(type (op (i64 (SMRDSgprImm i64:$base, i32:$register, i32:$offset)))),
                     (withBoth $base, $register, $offset, 0)>;
  let AddedComplexity = 101 in
  def _Register : GCNPat<(type (op (i64 (SMRDSgpr i64:$base, i32:$register)))), (withBoth $base, $register, 0, 0)>;
  let AddedComplexity = 100 in
  def "" : GCNPat<(type (op (i64 (SMRDImm i64:$base, i32:$offset)))),
                  (!cast<Instruction>("S_LOAD_" # name # "_IMM") $base, $offset, 0)>;
}

foreach type = [i32, f32, v2i16, v2f16, i64, f64, v2i32, v2f32, v4i32, v4f32, v2i64, v2f64,
                v8i32, v8f32, v16i32, v16f32] in
  defm ScalarLoad_ # type : ScalarLoad<smrd_load, type, Width<type>.Name>;

let SubtargetPredicate = HasScalarDwordx3Loads in
foreach type = [v3i32, v3f32] in
  defm ScalarLoad_ # type : ScalarLoad<smrd_load, type, "DWORDX3">;

let SubtargetPredicate = isGFX12Plus in {
  foreach type = [i16, f16] in
    defm ScalarLoad_ # type : ScalarLoad<smrd_load, type, "U16">;
  foreach each = Extensions in
    defm Scalar_ # each.Name # _ # each.Type : ScalarLoad<!cast<PatFrag>("smrd_" # each.Name), each.Type, each.Short>;
}
