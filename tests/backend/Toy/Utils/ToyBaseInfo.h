namespace llvm {
class ToySubtarget;

namespace ToyFlags {
enum : unsigned { NONE, INVERT };
}

namespace Toy {
constexpr unsigned SmallBits = 4;
bool isLegalOffset(const ToySubtarget &ST, int64_t Offset);
bool fitsField(int64_t Value, unsigned Bits = SmallBits);
} // namespace Toy
} // namespace llvm
