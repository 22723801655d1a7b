include "toy.inc"
multiclass Inner<ValueType vt> {
  def : Pat<(sub vt:$x, 1),
            (NEG $x)>;
}
multiclass Outer<ValueType vt> {
  defm : Inner<vt>;
}
defm : Outer<i32>;
defm : Outer<i64>;
