// Reads S-expressions.
#pragma once

#include <cctype>
#include <istream>
#include <stdexcept>
#include <string>
#include <vector>

struct Syntax {
  int line;
  std::string word;  // Empty for a list.
  std::vector<Syntax> items;

  [[noreturn]] void fail(const std::string& message) const {
    throw std::runtime_error("line " + std::to_string(line) + ": " + message);
  }
};

class Reader {
 public:
  explicit Reader(std::istream& in) : in_(in) {}

  // Skips spaces and comments.
  bool at_end() {
    bool comment = false;
    for (int c; (c = in_.peek()) != EOF && (comment || c == ';' || std::isspace(c)); in_.get()) {
      comment = c != '\n' && (comment || c == ';');
      line_ += c == '\n';
    }
    return in_.peek() == EOF;
  }

  Syntax read(int depth = 0) {
    Syntax found{line_, "", {}};
    if (depth > 500) found.fail("this is nested too deeply");
    if (in_.peek() == '(') {
      in_.get();
      while (!at_end() && in_.peek() != ')') found.items.push_back(read(depth + 1));
      if (in_.get() != ')') found.fail("this list is never closed");
      return found;
    }
    while (std::isalnum(in_.peek()) || in_.peek() == '_' || in_.peek() == '-') found.word += char(in_.get());
    if (found.word.empty()) found.fail("expected a word or a list");
    return found;
  }

 private:
  std::istream& in_;
  int line_ = 1;
};
