// rvcc [PROCESSOR] < program.rv > program.s
#include <iostream>

#include "function.h"

int main(int argc, char** argv) {
  try {
    if (argc > 2) throw std::runtime_error("usage: rvcc [PROCESSOR] < program.rv");
    isel::Selector selector;
    if (argc == 2) {
      const std::optional<isel::Subtarget> chosen = isel::processor(argv[1]);
      if (!chosen) throw std::runtime_error(std::string("unknown processor ") + argv[1]);
      selector.subtarget = *chosen;
    }
    std::string text = "  .text\n";
    for (Reader reader(std::cin); !reader.at_end();) text += "\n" + Function(selector).compile(reader.read());
    std::cout << text;
    return 0;
  } catch (const std::runtime_error& error) {
    std::cerr << "rvcc: " << error.what() << "\n";
    return 1;
  }
}
