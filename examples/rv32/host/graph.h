// The host's own nodes, and the adapter through which the matcher reads them.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "matcher.h"

struct Expr {
  std::size_t id;
  isel::Opcode op;
  std::vector<Expr*> kids;
  std::int32_t value = 0;                // Of a constant. For an `op_arg`, the stack slot that holds it.
  isel::Symbol symbol = isel::sym_none;  // A last operand that is no node: a condition code or a type.
  std::optional<isel::Memory> memory{};
};

class Graph {
 public:
  Expr* make(isel::Opcode op, std::vector<Expr*> kids, std::int32_t value = 0) {
    return &nodes_.emplace_back(Expr{nodes_.size(), op, std::move(kids), value});
  }
  Expr* constant(std::int32_t value) { return make(isel::op_imm, {}, value); }
  Expr* in_slot(int slot) { return make(isel::op_arg, {}, slot); }
  const Expr& operator[](std::size_t id) const { return nodes_[id]; }

 private:
  std::deque<Expr> nodes_;
};

struct ExprAdapter : isel::Adapter<Expr*> {
  std::size_t number(Expr* e) const { return e->id; }
  isel::Opcode opcode(Expr* e) const { return e->op; }
  unsigned result_count(Expr* e) const { return e->op != isel::op_st; }
  isel::Type type(Expr*, unsigned) const { return isel::vt_i32; }
  unsigned operand_count(Expr* e) const { return unsigned(e->kids.size()) + (e->symbol != isel::sym_none); }
  isel::Edge<Expr*> operand(Expr* e, unsigned i) const {
    if (i < e->kids.size()) return {e->kids[i]};
    return {{}, 0, e->symbol};
  }
  std::int64_t value(Expr* e) const { return e->value; }
  std::optional<isel::Memory> memory(Expr* e) const { return e->memory; }
};
