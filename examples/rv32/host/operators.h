// The language's operators as DAG nodes. Each is defined for all inputs.
#pragma once

#include <map>
#include <string>

#include "graph.h"

struct Operator {
  isel::Opcode op;
  unsigned arity;
  isel::Symbol symbol = isel::sym_none;
  std::optional<isel::Memory> memory{};
};

inline const std::map<std::string, Operator>& operators() {
  using namespace isel;
  const auto access = [](Opcode op, Type type, Extension extension) {
    Memory memory;
    memory.type = type;
    memory.extension = extension;
    return Operator{op, op == op_ld ? 1u : 2u, sym_none, memory};
  };
  static const std::map<std::string, Operator> table = {
      {"add", {op_add, 2}}, {"sub", {op_sub, 2}},
      {"and", {op_and, 2}}, {"or", {op_or, 2}}, {"xor", {op_xor, 2}},
      {"mul", {op_mul, 2}}, {"mulh", {op_mulhs, 2}}, {"mulhu", {op_mulhu, 2}},
      {"div", {op_total_sdiv, 2}}, {"divu", {op_total_udiv, 2}},
      {"rem", {op_total_srem, 2}}, {"remu", {op_total_urem, 2}},
      {"shl", {op_shl, 2}}, {"shr", {op_srl, 2}}, {"sar", {op_sra, 2}},
      {"rotl", {op_rotl, 2}}, {"rotr", {op_rotr, 2}},
      {"min", {op_smin, 2}}, {"max", {op_smax, 2}}, {"minu", {op_umin, 2}}, {"maxu", {op_umax, 2}},
      {"abs", {op_abs, 1}}, {"clz", {op_ctlz, 1}}, {"ctz", {op_cttz, 1}}, {"popcount", {op_ctpop, 1}},
      {"bswap", {op_bswap, 1}}, {"fill", {op_fill_bytes, 1}},
      {"sext8", {op_sext_inreg, 1, sym_i8}}, {"sext16", {op_sext_inreg, 1, sym_i16}},
      {"eq", {op_setcc, 2, sym_SETEQ}}, {"ne", {op_setcc, 2, sym_SETNE}},
      {"lt", {op_setcc, 2, sym_SETLT}}, {"le", {op_setcc, 2, sym_SETLE}},
      {"gt", {op_setcc, 2, sym_SETGT}}, {"ge", {op_setcc, 2, sym_SETGE}},
      {"ltu", {op_setcc, 2, sym_SETULT}}, {"leu", {op_setcc, 2, sym_SETULE}},
      {"gtu", {op_setcc, 2, sym_SETUGT}}, {"geu", {op_setcc, 2, sym_SETUGE}},
      {"select", {op_select, 3}},
      {"load8s", access(op_ld, vt_i8, Extension::sext)}, {"load8u", access(op_ld, vt_i8, Extension::zext)},
      {"load16s", access(op_ld, vt_i16, Extension::sext)},
      {"load16u", access(op_ld, vt_i16, Extension::zext)},
      {"load32", access(op_ld, vt_i32, Extension::none)},
      {"store8", access(op_st, vt_i8, Extension::anyext)},
      {"store16", access(op_st, vt_i16, Extension::anyext)},
      {"store32", access(op_st, vt_i32, Extension::none)},
  };
  return table;
}

// The rules are proved only where the DAG is defined, so the host must build no DAG that is poison.
inline Expr* build(Graph& graph, const Operator& with, std::vector<Expr*> kids) {
  using namespace isel;
  if (with.op == op_shl || with.op == op_srl || with.op == op_sra) {
    Expr*& amount = kids[1];
    amount = amount->op == op_imm ? graph.constant(amount->value & 31)
                                      : graph.make(op_and, {amount, graph.constant(31)});
  } else if (with.op == op_select && kids[0]->op != op_setcc) {
    kids[0] = build(graph, operators().at("ne"), {kids[0], graph.constant(0)});
  } else if (with.op == op_st) {
    std::swap(kids[0], kids[1]);  // The DAG has the value first.
  }
  Expr* made = graph.make(with.op, std::move(kids));
  made->symbol = with.symbol;
  made->memory = with.memory;
  return made;
}
