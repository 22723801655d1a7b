// Rules whose operands take source modifiers.
#ifndef PATSEL_FLOATS_TD
#define PATSEL_FLOATS_TD

include "AMDGPU.td"

class FloatUnary<SDPatternOperator op, ValueType type, Instruction inst>
    : GCNPat<(type (op (type (VOP3Mods type:$a, i32:$am)))), (inst $am, $a)>;
class FloatBinary<SDPatternOperator op, ValueType type, Instruction inst>
    : GCNPat<(type (op (type (VOP3Mods type:$a, i32:$am)), (type (VOP3Mods type:$b, i32:$bm)))),
             (inst $am, $a, $bm, $b)>;
class FloatTernary<SDPatternOperator op, ValueType type, Instruction inst>
    : GCNPat<(type (op (type (VOP3Mods type:$a, i32:$am)), (type (VOP3Mods type:$b, i32:$bm)),
                       (type (VOP3Mods type:$c, i32:$cm)))),
             (inst $am, $a, $bm, $b, $cm, $c)>;

#endif
