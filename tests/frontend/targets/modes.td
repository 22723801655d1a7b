include "base.td"

def Is64 : Predicate<"Subtarget->is64Bit()">;
#ifdef LLVM19
def Long : HwMode<"+long", [Is64]>;
#else
def Long : HwMode<[Is64]>;
#endif
def Word : ValueTypeByHwMode<[DefaultMode, Long], [i32, i64]>;

let Namespace = "Toy" in def X0 : Register<"x0">;
def XPR : RegisterClass<"Toy", [Word], 32, (add X0)> { let Size = 64; }
def XOP : Binary<XPR>;

def BothModes : Pat<(mulhu XPR:$x, (not XPR:$y)), (XOP $x, $y)>;
def LongOnly : Pat<(umax (i64 XPR:$x), XPR:$y), (XOP $x, $y)>;
def ShortOnly : Pat<(umax (i32 XPR:$x), XPR:$y), (XOP $y, $x)>;

#ifndef LLVM19
def ByMode : RegClassByHwMode<[DefaultMode, Long], [GPR, Wide]>;
def BYMODE : Binary<ByMode>;
def ClassByMode : Pat<(rotl ByMode:$x, (i32 GPR:$y)), (BYMODE $x, (BYMODE $x, (COPY $y)))>;
#endif
