// Compiles one function. The matcher selects each block, and the host adds branches and calls.
#pragma once

#include <cstdlib>

#include "assembly.h"
#include "operators.h"
#include "syntax.h"

class Function {
 public:
  explicit Function(isel::Selector& selector) : selector_(selector) {}

  std::string compile(const Syntax& s) {
    if (s.items.size() != 4 || s.items[0].word != "def" || !s.items[2].word.empty()) {
      s.fail("expected (def NAME (PARAMETERS) BODY)");
    }
    name_ = name(s.items[1]);
    const int link = out_.new_slot();
    out_.store("ra", link);
    for (const Syntax& parameter : s.items[2].items) {
      const int slot = out_.new_slot();
      out_.store(argument(parameter, live_.size()), slot);
      live_.push_back({name(parameter), graph_.in_slot(slot)});
    }
    Expr* result = expression(s.items[3]);
    live_.clear();
    out_.load("a0", end_block({result})[0]);
    out_.load("ra", link);
    return out_.finish(name_);
  }

 private:
  // A variable, or with no name an operand that waits for its siblings.
  struct Live {
    std::string name;
    Expr* value;
  };

  static const std::string& name(const Syntax& s) {
    const bool plain = std::isalpha(s.word[0]) && s.word.find('-') == std::string::npos;
    if (!plain) s.fail("expected a name");
    return s.word;
  }

  static std::string argument(const Syntax& at, std::size_t index) {
    if (index >= 8) at.fail("a function takes at most 8 arguments");
    return "a" + std::to_string(index);
  }

  // The roots are `wanted`, whose slots it returns, and what later blocks may use.
  std::vector<int> end_block(const std::vector<Expr*>& wanted, std::vector<int> slots = {}) {
    std::vector<isel::Edge<Expr*>> roots;
    for (Expr* each : wanted) roots.push_back({each});
    for (const Live& each : live_) {
      if (each.value->op != isel::op_arg && each.value->op != isel::op_imm) roots.push_back({each.value});
    }
    while (slots.size() < roots.size()) slots.push_back(out_.new_slot());
    const isel::Code& code = selector_.select(ExprAdapter(), roots, effects_);
    if (!code) {
      throw std::runtime_error(name_ + ": " + isel::name(graph_[code.failed_node].op) + ": " + code.reason);
    }
    out_.block(graph_, code, slots);
    effects_.clear();
    // To the next block, these are inputs.
    for (std::size_t i = wanted.size(); i < roots.size(); ++i) {
      *roots[i].node = Expr{roots[i].node->id, isel::op_arg, {}, slots[i]};
    }
    slots.resize(wanted.size());
    return slots;
  }

  Expr* branch(const Syntax& s) {
    const std::string label = ".L" + name_ + "." + std::to_string(labels_++);
    const int result = out_.new_slot();
    out_.load("t0", end_block({expression(s.items[1])})[0]);
    out_.line("bnez t0, " + label + ".then");  // A conditional branch reaches only 4 KB.
    out_.line("j " + label + ".else");
    out_.line(label + ".then:");
    end_block({expression(s.items[2])}, {result});
    out_.line("j " + label + ".end");
    out_.line(label + ".else:");
    end_block({expression(s.items[3])}, {result});
    out_.line(label + ".end:");
    return graph_.in_slot(result);
  }

  Expr* call(const Syntax& s) {
    const std::vector<int> slots = end_block(operands(s, 2));
    for (std::size_t i = 0; i < slots.size(); ++i) out_.load(argument(s, i), slots[i]);
    out_.line("call " + name(s.items[1]));
    const int result = out_.new_slot();
    out_.store("a0", result);
    return graph_.in_slot(result);
  }

  // From left to right. A later one may end the block, so the earlier ones count as live.
  std::vector<Expr*> operands(const Syntax& s, std::size_t first) {
    std::vector<Expr*> values;
    for (std::size_t i = first; i < s.items.size(); ++i) {
      values.push_back(expression(s.items[i]));
      live_.push_back({"", values.back()});
    }
    live_.resize(live_.size() - values.size());
    return values;
  }

  Expr* atom(const Syntax& s) {
    for (auto each = live_.rbegin(); each != live_.rend(); ++each) {
      if (each->name == s.word) return each->value;
    }
    char* end;
    const long long number = std::strtoll(s.word.c_str(), &end, 0);
    if (*end || number < INT32_MIN || number > UINT32_MAX) {
      s.fail(s.word + " is neither a variable nor 32 bits");
    }
    return graph_.constant(std::int32_t(number));
  }

  Expr* expression(const Syntax& s) {
    if (!s.word.empty()) return atom(s);
    if (s.items.empty()) s.fail("expected an operator");
    const std::string& head = s.items[0].word;
    const std::size_t count = s.items.size() - 1;
    if (head == "if" && count == 3) return branch(s);
    if (head == "call" && count >= 1) return call(s);
    if (head == "let" && count == 3) {
      live_.push_back({name(s.items[1]), expression(s.items[2])});
      Expr* body = expression(s.items[3]);
      live_.pop_back();
      return body;
    }
    const auto found = operators().find(head);
    if (found == operators().end() || found->second.arity != count) {
      s.fail("there is no `" + head + "` of " + std::to_string(count) + " operands");
    }
    Expr* made = build(graph_, found->second, operands(s, 1));
    if (made->memory) effects_.push_back(made);
    return made->op == isel::op_st ? made->kids[0] : made;
  }

  isel::Selector& selector_;
  std::string name_;
  Graph graph_;
  Assembly out_;
  std::vector<Live> live_;
  std::vector<Expr*> effects_;
  int labels_ = 0;
};
