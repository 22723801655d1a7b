// Runs snippets on inputs from stdin, and says where UBSan or an assertion stopped them. See gxx.py.
#include <algorithm>
#include <climits>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <limits>

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/bit.h"
#include "llvm/CodeGen/ISDOpcodes.h"
#include "llvm/CodeGen/MachineMemOperand.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/AtomicOrdering.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

struct Result {
  uint64_t value = 0, bits = 0, is_signed = 0; // Zero bits means that UBSan or an assertion stopped the snippet.
  Result() = default;
  template <typename T>
  Result(T v) : value(uint64_t(v)), bits(std::is_same_v<T, bool> ? 1 : 8 * sizeof(T)), is_signed(T(-1) < T(0)) {}
  Result(const APInt &v) : value(v.getZExtValue()), bits(v.getBitWidth()) {}
};

static KnownBits K13(13), K64(64);
static APFloat F16(0.0), BF16(0.0), F32(0.0), F64(0.0);

#include "snippets.inc"

static sigjmp_buf stopped;
static void stop(int) { siglongjmp(stopped, 1); }
extern "C" void __assert_fail(const char *, const char *, unsigned, const char *) noexcept {
  siglongjmp(stopped, 1);
}

static Result run(uint64_t index, uint64_t x, uint64_t y, uint64_t z) {
  for (KnownBits *known : {&K13, &K64}) {
    known->Zero = APInt(64, x & ~y).zextOrTrunc(known->getBitWidth());
    known->One = APInt(64, y).zextOrTrunc(known->getBitWidth());
  }
  F16 = APFloat(APFloat::IEEEhalf(), APInt(16, uint16_t(x)));
  BF16 = APFloat(APFloat::BFloat(), APInt(16, uint16_t(x)));
  F32 = APFloat(APFloat::IEEEsingle(), APInt(32, uint32_t(x)));
  F64 = APFloat(APFloat::IEEEdouble(), APInt(64, x));
  if (sigsetjmp(stopped, 0))
    return Result();
  return snippets[index](x, y, z);
}

int main() {
  struct sigaction action = {};
  action.sa_handler = stop;
  action.sa_flags = SA_NODEFER;
  for (int signal : {SIGILL, SIGTRAP, SIGFPE})
    sigaction(signal, &action, nullptr);
  for (uint64_t in[4]; fread(in, sizeof in, 1, stdin) == 1;) {
    Result result = run(in[0], in[1], in[2], in[3]);
    fwrite(&result, sizeof result, 1, stdout);
  }
}
