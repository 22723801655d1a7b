// Runs a target's guards and transforms on the constants of a real SelectionDAG. See compare_snippets.py.
#include <csetjmp>
#include <csignal>
#include <cstdio>

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/SelectionDAG.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

struct Result {
  uint64_t value = 0, bits = 0; // Zero bits means that UBSan or an assertion stopped the snippet.
  Result() = default;
  Result(bool holds) : value(holds), bits(1) {}
  // LLVM emits a constant sign-extended, which drops any stray bits above its type.
  Result(SDValue made) : bits(made.getValueSizeInBits()) {
    value = cast<ConstantSDNode>(made)->getSExtValue() & maskTrailingOnes<uint64_t>(bits);
  }
};

static SelectionDAG *CurDAG;

#include "snippets.inc"

static sigjmp_buf stopped;
static void stop(int) { siglongjmp(stopped, 1); }
extern "C" void __assert_fail(const char *, const char *, unsigned, const char *) noexcept {
  siglongjmp(stopped, 1);
}

static Result run(uint64_t index, uint64_t bits, uint64_t value) {
  SDValue constant = CurDAG->getConstant(APInt(bits, value), SDLoc(), MVT::getIntegerVT(bits));
  if (sigsetjmp(stopped, 0))
    return Result();
  return snippets[index](constant);
}

int main() {
  struct sigaction action = {};
  action.sa_handler = stop;
  action.sa_flags = SA_NODEFER;
  for (int signal : {SIGILL, SIGTRAP, SIGFPE})
    sigaction(signal, &action, nullptr);

  InitializeNativeTarget();
  Triple triple(LLVM_HOST_TRIPLE);
  std::string error;
  TargetMachine *machine =
      TargetRegistry::lookupTarget(triple, error)->createTargetMachine(triple, "", "", {}, std::nullopt);
  LLVMContext context;
  Module module("m", context);
  Function *function =
      Function::Create(FunctionType::get(Type::getVoidTy(context), false), Function::ExternalLinkage, "f", module);
  MachineModuleInfo info(machine);
  OptimizationRemarkEmitter remarks(function);
  CurDAG = new SelectionDAG(*machine, CodeGenOptLevel::None);
  CurDAG->init(info.getOrCreateMachineFunction(*function), remarks, nullptr, nullptr, nullptr, nullptr, nullptr, info,
               nullptr);

  for (uint64_t in[3]; fread(in, sizeof in, 1, stdin) == 1;) {
    Result result = run(in[0], in[1], in[2]);
    fwrite(&result, sizeof result, 1, stdout);
  }
}
