// Gives registers to selected code, and prints it.
#pragma once

#include <cctype>
#include <sstream>
#include <string>

#include "graph.h"

// The text of one function. Between blocks, every value is in a stack slot.
class Assembly {
 public:
  int new_slot() { return slots_++; }
  void line(const std::string& text) { body_ << (text.back() == ':' ? "" : "  ") << text << "\n"; }
  void load(const std::string& reg, int slot) { line("lw " + reg + ", " + address(slot)); }
  void store(const std::string& reg, int slot) { line("sw " + reg + ", " + address(slot)); }

  // Leaves each root of the code in its slot.
  void block(const Graph& graph, const isel::Code& code, const std::vector<int>& root_slots) {
    defs_.clear();
    free_ = {"a7", "a6", "a5", "a4", "a3", "a2", "a1", "a0", "t5", "t4", "t3", "t2"};
    for (const isel::Instruction& instruction : code.instructions) {
      defs_.resize(defs_.size() + instruction.defs);
      for (const isel::Operand& operand : instruction.operands) count_use(operand);
    }
    for (const isel::Operand& root : code.roots) count_use(root);
    for (const isel::Instruction& instruction : code.instructions) print(graph, instruction);
    for (std::size_t i = 0; i < root_slots.size(); ++i) {
      store(read(graph, code.roots[i], "t0"), root_slots[i]);
    }
  }

  std::string finish(const std::string& name) const {
    const std::string size = "  li t0, " + std::to_string((4 * slots_ + 15) / 16 * 16) + "\n";
    return "  .globl " + name + "\n" + name + ":\n" + size + "  sub sp, sp, t0\n" + body_.str() + size +
           "  add sp, sp, t0\n  ret\n";
  }

 private:
  // A def keeps a register until its last use, or has a slot if none was free.
  struct Def {
    int uses = 0;
    std::string reg;
    int slot = 0;
  };

  static std::string lower(std::string name) {
    for (char& c : name) c = c == '_' ? '.' : char(std::tolower(c));
    return name;
  }

  std::string address(int slot) {
    const std::string offset = std::to_string(4 * slot);
    if (4 * slot < 2048) return offset + "(sp)";
    line("li t6, " + offset);
    line("add t6, t6, sp");
    return "0(t6)";
  }

  void count_use(const isel::Operand& operand) {
    if (operand.kind == isel::Operand::def) ++defs_[operand.value].uses;
  }

  std::string read(const Graph& graph, const isel::Operand& operand, const std::string& scratch) {
    if (operand.kind == isel::Operand::immediate) return std::to_string(operand.value);
    if (operand.kind == isel::Operand::symbol) return lower(isel::name(isel::Symbol(operand.value)));
    if (operand.kind == isel::Operand::input) {
      load(scratch, graph[operand.value].value);
      return scratch;
    }
    Def& def = defs_[operand.value];
    if (def.reg.empty()) {
      load(scratch, def.slot);
      return scratch;
    }
    if (--def.uses == 0) free_.push_back(def.reg);
    return def.reg;
  }

  void print(const Graph& graph, const isel::Instruction& instruction) {
    std::vector<std::string> parts;
    for (const isel::Operand& operand : instruction.operands) {
      parts.push_back(read(graph, operand, parts.empty() ? "t0" : "t1"));
    }
    Def* def = instruction.defs ? &defs_[instruction.first_def] : nullptr;
    if (def && def->uses && !free_.empty()) {
      def->reg = free_.back();
      free_.pop_back();
    }
    if (def) parts.insert(parts.begin(), def->reg.empty() ? "t0" : def->reg);
    if (is_access(instruction.opcode)) parts = {parts[0], parts[2] + "(" + parts[1] + ")"};
    std::string text = lower(isel::name(instruction.opcode));
    text = text.substr(0, text.find(".rv32"));  // The record's name says which encoding it is.
    for (std::size_t i = 0; i < parts.size(); ++i) text += (i ? ", " : " ") + parts[i];
    text.resize(std::max<std::size_t>(text.size(), 22), ' ');
    line(text + "  # " + isel::rule_name(instruction.rule));
    if (def && def->uses && def->reg.empty()) store("t0", def->slot = new_slot());
  }

  static bool is_access(isel::Inst opcode) {
    using namespace isel;
    for (Inst each : {inst_LB, inst_LBU, inst_LH, inst_LHU, inst_LW, inst_SB, inst_SH, inst_SW}) {
      if (opcode == each) return true;
    }
    return false;
  }

  std::ostringstream body_;
  int slots_ = 0;
  std::vector<Def> defs_;
  std::vector<std::string> free_;
};
