// The waits, no-ops and cache controls. No rule selects these but the barrier: the assembly pass adds them.

// A counter's name is its operand's. With all its bits set, an operand waits for nothing.
foreach name = ["WaitCount", "DepCount", "PlainCount", "CacheScope"] in
  def "" # name : Operand<i32>;

class Control<Predicate subtarget, Operand type = PlainCount, list<string> names = []>
    : GCNInstruction<(outs), !if(!empty(names), (ins), !dag(ins, !listsplat(type, !size(names)), names))> {
  let SubtargetPredicate = subtarget;
}

def HasSplitStoreCount : Predicate<"Subtarget->getGeneration() >= AMDGPUSubtarget::GFX10 && "
                                   "Subtarget->getGeneration() <= AMDGPUSubtarget::GFX11">;

def S_NOP : Control<TruePredicate, PlainCount, ["simm16"]>;
def V_NOP_e32 : Control<TruePredicate>;
def S_WAITCNT : Control<isGFX8GFX9GFX10GFX11, WaitCount, ["vmcnt", "expcnt", "lgkmcnt"]>;
def S_WAITCNT_VSCNT : Control<HasSplitStoreCount, PlainCount, ["vscnt"]>;
def S_WAITCNT_DEPCTR : Control<isGFX11Plus, DepCount, ["sa_sdst", "va_vdst", "va_sdst", "va_vcc", "vm_vsrc"]>;

// gfx12 has an instruction for each counter.
class Counter<string name, int opcode, int width> {
  string Name = name;
  int Opcode = opcode;
  int Width = width;
}

defvar Counters = [Counter<"loadcnt", 0x40, 6>, Counter<"storecnt", 0x41, 6>, Counter<"samplecnt", 0x42, 6>,
                   Counter<"bvhcnt", 0x43, 3>, Counter<"expcnt", 0x44, 3>, Counter<"dscnt", 0x46, 6>,
                   Counter<"kmcnt", 0x47, 5>];
defvar CountersWithDS = [Counter<"loadcnt", 0x48, 6>, Counter<"storecnt", 0x49, 6>];

foreach counter = Counters in
  def S_WAIT_ # !toupper(counter.Name) : Control<isGFX12Plus, PlainCount, [counter.Name]>;
foreach counter = CountersWithDS in
  def S_WAIT_ # !toupper(counter.Name) # _DSCNT : Control<isGFX12Plus, PlainCount, [counter.Name, "dscnt"]>;

def BUFFER_WBINVL1_VOL : Control<isGFX8GFX9>;
foreach name = ["WBL2", "INVL2"] in
  def BUFFER_ # name : Control<isGFX90APlus>;
foreach name = ["GL0_INV", "GL1_INV"] in
  def BUFFER_ # name : Control<HasSplitStoreCount>;
foreach name = ["INV", "WB"] in
  def GLOBAL_ # name : Control<isGFX12Plus, CacheScope, ["scope"]>;

class SOPP<On op, list<string> operands, list<string> modifiers = []>
    : Real<op, ["S_" # op.Name], "s_" # op.Mnemonic, operands, modifiers> {
  let Unit = "control";
  field bits<32> Inst;
  let Inst{22-16} = op.Opcode;
  let Inst{31-23} = 0b101111111;
}

class Waitcnt<On op> : SOPP<op, [], ["$vmcnt", "$expcnt", "$lgkmcnt"]> {
  bits<6> vmcnt;
  bits<3> expcnt;
  bits<6> lgkmcnt;
}

// Its operands are one number in the text.
class WaitFor<Counter counter, string suffix = "">
    : SOPP<On<gfx1200, Op<"WAIT_" # !toupper(counter.Name) # suffix, !listsplat(counter.Opcode, !size(Chips))>>,
           ["$immediate"]> {
  bits<6> loadcnt;
  bits<6> storecnt;
  bits<6> samplecnt;
  bits<6> bvhcnt;
  bits<6> expcnt;
  bits<6> dscnt;
  bits<6> kmcnt;
  bits<6> Count = !cond(!eq(counter.Name, "loadcnt") : loadcnt, !eq(counter.Name, "storecnt") : storecnt,
                        !eq(counter.Name, "samplecnt") : samplecnt, !eq(counter.Name, "bvhcnt") : bvhcnt,
                        !eq(counter.Name, "expcnt") : expcnt, !eq(counter.Name, "dscnt") : dscnt, true : kmcnt);
}

foreach counter = Counters in
  def : WaitFor<counter> {
    let Inst{2-0} = Count{2-0};
    let Inst{4-3} = !if(!ge(counter.Width, 5), Count{4-3}, 0b00);
    let Inst{5} = !if(!ge(counter.Width, 6), Count{5}, false);
  }
foreach counter = CountersWithDS in
  def : WaitFor<counter, "_DSCNT"> {
    let Inst{5-0} = dscnt;
    let Inst{13-8} = Count;
  }

foreach chip = Chips in {
  foreach op = Present<chip, [Op<"NOP", [0x00, 0x00, 0x00, 0x00, 0x00]>]>.List in {
    def : SOPP<op, ["$simm16"]> {
      bits<3> simm16;
      let Inst{2-0} = simm16;
    }
    def : Real<op, ["V_NOP_e32"], "v_nop", []> {
      let Unit = "valu";
      field bits<32> Inst = 0x7e000000;
    }
  }

  foreach op = Present<chip, [Op<"BARRIER", [0x0a, 0x0a, 0x0a, 0x3d, -1]>]>.List in
    def : SOPP<op, []>;

  foreach op = Present<chip, [Op<"WAITCNT", [0x0c, 0x0c, 0x0c, 0x09, -1]>]>.List in
    if !eq(chip.Generation, 11) then
      def : Waitcnt<op> {
        let Inst{2-0} = expcnt;
        let Inst{15-4} = {vmcnt, lgkmcnt};
      }
    else
      def : Waitcnt<op> {
        let Inst{6-0} = {expcnt, vmcnt{3-0}};
        let Inst{11-8} = lgkmcnt{3-0};
        let Inst{13-12} = !if(!eq(chip.Generation, 10), lgkmcnt{5-4}, 0b00);
        let Inst{15-14} = vmcnt{5-4};
      }

  foreach op = Present<chip, [Op<"WAITCNT_VSCNT", [-1, -1, 0x17, 0x18, -1]>]>.List in
    def : Real<op, ["S_" # op.Name], "s_" # op.Mnemonic, ["null", "$immediate"]> {
      let Unit = "control";
      field bits<32> Inst;
      bits<6> vscnt;
      let Inst{5-0} = vscnt;
      let Inst{22-16} = NoScalar<chip>.Number;
      let Inst{27-23} = op.Opcode;
      let Inst{31-28} = 0b1011;
    }

  // Bits 7 and 8 are counters that nothing here waits for.
  foreach op = Present<chip, [Op<"WAITCNT_DEPCTR", [-1, -1, -1, 0x08, 0x08], [From<12, "wait_alu">]>]>.List in
    def : SOPP<op, [], ["$sa_sdst", "$va_vdst", "$va_sdst", "$va_vcc", "$vm_vsrc"]> {
      bits<1> sa_sdst;
      bits<1> va_vcc;
      bits<3> vm_vsrc;
      bits<3> va_sdst;
      bits<4> va_vdst;
      let Inst{4-0} = {vm_vsrc, va_vcc, sa_sdst};
      let Inst{8-7} = 0b11;
      let Inst{15-9} = {va_vdst, va_sdst};
    }

  foreach op = Present<chip, BufferCacheOps>.List in
    def : Real<op, ["BUFFER_" # op.Name], "buffer_" # op.Mnemonic, []> {
      let Unit = "cache";
      field bits<64> Inst;
      let Inst{25-18} = op.Opcode;
      let Inst{31-26} = 0b111000;
    }

  foreach op = Present<chip, GlobalCacheOps>.List in
    def : Real<op, ["GLOBAL_" # op.Name], "global_" # op.Mnemonic, [], ["$scope"]> {
      let Unit = "cache";
      field bits<96> Inst;
      bits<2> scope;
      let Inst{6-0} = NoScalar<chip>.Number;
      let Inst{21-14} = op.Opcode;
      let Inst{31-24} = 0b11101110;
      let Inst{51-50} = scope;
    }
}
