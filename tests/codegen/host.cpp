// A host with its own pointer-based nodes, which links two matchers and supplies callbacks.
#include <cstdio>
#include <deque>
#include <string>

#include LIBRARY_HEADER
#include TOY_HEADER

namespace isel = toy::isel;

struct Expr {
  std::size_t id;
  isel::Opcode op;
  std::vector<Expr*> kids;
  std::int64_t number;
  Expr* glue = nullptr;
};

std::deque<Expr> pool;

Expr* make(isel::Opcode op, std::vector<Expr*> kids = {}, std::int64_t number = 0) {
  return &pool.emplace_back(Expr{pool.size(), op, kids, number});
}

struct Adapter : isel::Adapter<Expr*> {
  std::size_t number(Expr* e) const { return e->id; }
  isel::Opcode opcode(Expr* e) const { return e->op == isel::op_none ? throw e : e->op; }
  unsigned result_count(Expr* e) const { return e->op != isel::op_st; }
  isel::Type type(Expr*, unsigned) const { return isel::vt_i32; }
  unsigned operand_count(Expr* e) const { return unsigned(e->kids.size()); }
  isel::Edge<Expr*> operand(Expr* e, unsigned i) const { return {e->kids[i]}; }
  std::int64_t value(Expr* e) const { return e->number; }
  bool divergent(Expr* e) const { return e->kids.empty(); }
  std::optional<Expr*> glue(Expr* e) const { return e->glue ? std::optional(e->glue) : std::nullopt; }
  std::optional<isel::Memory> memory(Expr* e) const {
    if (e->op != isel::op_st) return {};
    return isel::Memory{0, 4, isel::vt_i32};
  }
};

struct Answers : isel::Callbacks {
  bool holds(isel::Callback callback, isel::Nodes nodes) override {
    return callback == isel::cb_HasClz || pool[nodes.begin()->get().number].number == 7;
  }
  bool outputs(isel::Callback callback, isel::Selector& s, isel::Node& node, isel::Span<isel::Node*> out) override {
    const Expr& e = pool[node.number];
    if (callback == isel::cb_scrambled) {
      out[0] = &s.immediate(-e.number);
      return true;
    }
    if (e.op != isel::op_shl) return false;
    out[0] = &s.value(e.kids[0]->id);
    out[1] = &s.immediate(e.kids[1]->number);
    return true;
  }
};

void show(isel::Selector& selector, Expr* store) {
  const isel::Code& code = selector.select(Adapter(), std::vector<isel::Edge<Expr*>>(), std::array{store});
  if (!code) std::printf("node %zu: %s", code.failed_node, code.reason);
  for (const isel::Instruction& instruction : code.instructions) {
    std::printf("%s", name(instruction.opcode));
    for (const isel::Operand& each : instruction.operands) {
      const char* mark = each.kind == isel::Operand::def ? "%" : each.kind == isel::Operand::input ? "$" : "";
      std::printf(" %s%s", mark, std::to_string(each.value).c_str());
    }
    std::printf("; ");
  }
  std::printf("\n");
}

// `fmaximumnum(x, x)`. A handle owns its node's number, and has no default constructor.
struct Owner {
  explicit Owner(std::shared_ptr<unsigned> of) : number(std::move(of)) {}
  std::shared_ptr<unsigned> number;
};

struct Maximum : patsel::Adapter<Owner> {
  Owner x{std::make_shared<unsigned>(0)}, root{std::make_shared<unsigned>(1)};

  std::size_t number(const Owner& node) const { return *node.number; }
  patsel::Opcode opcode(const Owner& node) const { return *node.number ? patsel::op_fmaximumnum : patsel::op_arg; }
  unsigned result_count(const Owner&) const { return 1; }
  patsel::Type type(const Owner&, unsigned) const { return patsel::vt_f32; }
  unsigned operand_count(const Owner& node) const { return 2 * *node.number; }
  patsel::Edge<Owner> operand(const Owner&, unsigned) const { return {x}; }
  std::int64_t value(const Owner&) const { return 0; }
};

void show_in_each_mode() {
  const Maximum host;
  patsel::Selector selector;
  for (const bool ieee : {true, false, true}) {
    patsel::FloatMode mode;
    mode.ieee = ieee;
    selector.subtarget = patsel::in_mode(*patsel::processor("gfx900"), mode);
    const auto& code = selector.select(host, std::array{patsel::Edge<Owner>{host.root}}, std::vector<Owner>());
    std::printf("%zu, ", code.instructions.size());
  }
  std::printf("%ld owner\n", host.root.number.use_count());
}

int main() {
  Expr* x = make(isel::op_arg);
  Expr* three = make(isel::op_imm, {}, 3);
  Expr* value = make(isel::op_bswap, {make(isel::op_shl, {x, three})});
  value = make(isel::op_bitreverse, {make(isel::op_rotr, {value, three})}, 7);
  value = make(isel::op_ctpop, {make(isel::op_ctlz, {value})});
  Expr* store = make(isel::op_st, {value, x});

  isel::Selector selector;
  show(selector, store);
  Answers answers;
  selector.callbacks = &answers;
  selector.subtarget[isel::ask_hasFastCount] = 1;
  show(selector, store);
  value->kids[0] = value;
  show(selector, store);
  value->kids[0] = x;
  value->glue = x;
  show(selector, store);
  value->glue = nullptr;
  value->kids[0] = make(isel::op_none);
  try {
    show(selector, store);
  } catch (Expr*) {
    value->kids[0] = x;
  }
  show(selector, store);
  Expr* uniform = value->kids[0] = make(isel::op_arg, {x});
  selector.select(Adapter(), std::vector<isel::Edge<Expr*>>(), std::array{store});
  std::printf("%s\n", selector.value(uniform->id).divergent ? "divergent" : "uniform");
  std::printf("%s\n", name(patsel::inst_V_BFI_B32_e64));
  for (const auto& operands : {outputs_of(patsel::inst_S_FMAC_F32), inputs_of(patsel::inst_S_FMAC_F32)}) {
    for (const auto& each : operands) std::printf("%s:%s:%d ", each.name, name(each.register_class), each.tied_to);
    std::printf(";");
  }
  std::printf("\n%s\n", asm_string(patsel::inst_V_ADD_U32_e64));
  std::printf("%s\n", asm_string(patsel::inst_V_ADD_U32_e64, "gfx1100"));
  show_in_each_mode();
}
