// Rules for the nodes that LLVM's AMDGPU back end selects in C++. `select` and `gen` read this file after
// that back end's own. It defines a record only if they lack it, and names only those that they have.

if !not(!exists<SDPatternOperator>("build_pair")) then
def build_pair : SDNode<"ISD::BUILD_PAIR", SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameAs<1, 2>]>>;

if !not(!exists<SDPatternOperator>("poison")) then
def poison : SDNode<"ISD::POISON", SDTUNDEF>;

foreach op = ["uaddo", "usubo"] in {
  defvar types = [SDTCisInt<0>, SDTCisVT<1, i1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>];
  if !not(!exists<SDPatternOperator>(op)) then
  def "" # op : SDNode<"ISD::" # !toupper(op), SDTypeProfile<2, 2, types>>;
  if !not(!exists<SDPatternOperator>(op # "_carry")) then
  def op # _carry : SDNode<"ISD::" # !toupper(op) # "_CARRY", SDTypeProfile<2, 3, types # [SDTCisVT<4, i1>]>>;
}

// It ranks below every rule of the back end.
class StandIn<dag source, dag result> : Pat<source, result> { let AddedComplexity = -10000; }

class StandInWhen<SDPatternOperator op, int count, bit divergent>
    : PatFrag<!dag(ops, !listsplat(node, count), !foreach(i, !range(count), "x" # i)),
              !dag(op, !listsplat(node, count), !foreach(i, !range(count), "x" # i)),
              "return " # !if(divergent, "", "!") # "N->isDivergent();">;

def StandInUndefined : PatFrags<(ops), [(undef), (poison)]>;

// A matcher names the vector class of that size for a divergent value.
class StandInClass<int size> {
  string Name = !if(!le(size, 64), "SReg_", "SGPR_") # size;
  bit Exists = !exists<RegisterClass>(Name);
}

// ---- Values that cost nothing, and registers side by side.

foreach size = [32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 512, 1024] in
if StandInClass<size>.Exists then {
  defvar registers = !cast<RegisterClass>(StandInClass<size>.Name);
  defvar plain = !filter(type, registers.RegTypes, !and(!ne(!find(!cast<string>(type), "p"), 0), !ne(type, untyped)));
  foreach type = !if(!eq(size, 64), !listremove(plain, [i1]), plain) in {
    def StandInUndef_ # type : StandIn<(type (StandInUndefined)), (IMPLICIT_DEF)>;
    def StandInFreeze_ # type : StandIn<(type (freeze type:$a)), (COPY $a)>;

    if type.isVector then
    if !and(!ge(type.ElementType.Size, 32), !gt(type.nElem, 1)) then {
      defvar element = type.ElementType;
      defvar names = !foreach(i, !range(type.nElem), "e" # i);
      defvar parts = !foreach(i, !range(type.nElem),
                              !if(!eq(element.Size, 32), "sub" # i, "sub" # !mul(2, i) # "_sub" # !add(!mul(2, i), 1)));
      if !empty(!filter(part, parts, !not(!exists<SubRegIndex>(part)))) then {
        def StandInBuild_ # type : StandIn<
          (type !dag(build_vector, !listsplat(element, type.nElem), names)),
          !foldl((REG_SEQUENCE registers), !range(type.nElem), sequence, i,
                 !con(sequence, !dag(REG_SEQUENCE, [element], [names[i]]), (REG_SEQUENCE !cast<SubRegIndex>(parts[i]))))>;
        def StandInScalarTo_ # type : StandIn<(type (scalar_to_vector element:$a)),
                                              (REG_SEQUENCE registers, $a, !cast<SubRegIndex>(parts[0]))>;
      }
    }
  }
}

def StandInPair_i64 : StandIn<(i64 (build_pair i32:$low, i32:$high)), (REG_SEQUENCE SReg_64, $low, sub0, $high, sub1)>;

// ---- A 64-bit constant is two moves.

class StandInWord<SDNode constant, string value, int shift> : SDNodeXForm<constant,
  "return CurDAG->getTargetConstant(uint32_t(" # value # ".getZExtValue() >> " # shift # "), SDLoc(N), MVT::i32);">;

class StandInConstant<ValueType type, SDNode constant, string value> : StandIn<(type constant:$c),
  (REG_SEQUENCE SReg_64, (S_MOV_B32 (i32 (StandInWord<constant, value, 0> $c))), sub0,
                         (S_MOV_B32 (i32 (StandInWord<constant, value, 32> $c))), sub1)>;

def StandInConstant_i64 : StandInConstant<i64, imm, "N->getAPIntValue()">;
def StandInConstant_f64 : StandInConstant<f64, fpimm, "N->getValueAPF().bitcastToAPInt()">;

// ---- Sums. A scalar carry is in SCC, and a vector one is a lane mask.

multiclass StandInSum<SDPatternOperator op, ValueType type, Instruction scalar, Instruction vector> {
  def Uniform : StandIn<(StandInWhen<op, 2, false> type:$a, type:$b), (scalar $a, $b)>;
  def Divergent : StandIn<(StandInWhen<op, 2, true> type:$a, type:$b), (vector $a, $b)>;
}

defm StandInAdd64 : StandInSum<add, i64, S_ADD_U64_PSEUDO, V_ADD_U64_PSEUDO>;
defm StandInSub64 : StandInSum<sub, i64, S_SUB_U64_PSEUDO, V_SUB_U64_PSEUDO>;
if !exists<SDNode>("ptradd") then
defm StandInPointerAdd64 : StandInSum<!cast<SDNode>("ptradd"), i64, S_ADD_U64_PSEUDO, V_ADD_U64_PSEUDO>;
defm StandInAddCarryOut : StandInSum<uaddo, i32, S_ADD_U32, V_ADD_CO_U32_e64>;
defm StandInSubCarryOut : StandInSum<usubo, i32, S_SUB_U32, V_SUB_CO_U32_e64>;

multiclass StandInCarryIn<SDPatternOperator op, Instruction scalar, Instruction vector> {
  def Uniform : StandIn<(StandInWhen<op, 3, false> i32:$a, i32:$b, SCC), (scalar $a, $b)>;
  def Divergent : StandIn<(StandInWhen<op, 3, true> i32:$a, i32:$b, i1:$carry), (vector $a, $b, $carry)>;
}

defm StandInAddCarryIn : StandInCarryIn<uaddo_carry, S_ADDC_U32, V_ADDC_U32_e64>;
defm StandInSubCarryIn : StandInCarryIn<usubo_carry, S_SUBB_U32, V_SUBB_U32_e64>;

// ---- Wide products.

// Only a rule's last instruction yields results, so the library's pseudo splits the pair. It is two copies.
if !not(!exists<Instruction>("SPLIT_B64_PSEUDO")) then
def SPLIT_B64_PSEUDO : Instruction {
  let Namespace = "AMDGPU";
  let OutOperandList = (outs VSrc_b32:$low, VSrc_b32:$high);
  let InOperandList = (ins VSrc_b64:$src0);
  let hasSideEffects = false;
  let mayLoad = false;
  let mayStore = false;
  let isPseudo = true;
}

foreach row = [["u", "U32"], ["s", "I32"]] in
def StandInProduct_ # row[1] : StandIn<(!cast<SDNode>(row[0] # "mullohi") i32:$a, i32:$b),
  (SPLIT_B64_PSEUDO (i64 (REG_SEQUENCE VReg_64, (V_MUL_LO_U32_e64 $a, $b), sub0,
                                                (!cast<Instruction>("V_MUL_HI_" # row[1] # "_e64") $a, $b), sub1)))>;

// Where an erratum forbids a result to overlap a source, the `_gfx11` form says so.

if !and(!exists<Instruction>("V_MAD_U64_U32_gfx11_e64"), !exists<Predicate>("isGFX7Plus")) then {
  def StandInMadProfile : SDTypeProfile<2, 3, [SDTCisVT<0, i64>, SDTCisVT<1, i1>, SDTCisVT<2, i32>,
                                               SDTCisVT<3, i32>, SDTCisVT<4, i64>]>;
  foreach name = ["U64_U32", "I64_I32"] in {
    defvar op = "AMDGPUmad_" # !tolower(name);
    if !not(!exists<SDPatternOperator>(op)) then
    def "" # op : SDNode<"AMDGPUISD::MAD_" # name, !cast<SDTypeProfile>("StandInMadProfile")>;
    foreach form = ["", "_gfx11"] in
    let Predicates = [!cast<Predicate>("isGFX7Plus"),
                      Predicate<!if(!empty(form), "!", "") # "Subtarget->hasMADIntraFwdBug()">] in
    def StandInMad_ # name # form : StandIn<(!cast<SDPatternOperator>(op) i32:$a, i32:$b, i64:$c),
                                            (!cast<Instruction>("V_MAD_" # name # form # "_e64") $a, $b, $c, (i1 0))>;
  }
}
