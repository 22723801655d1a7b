// The definitions that test_constructs.py calls. g++ compiles them, and patsel executes them.
#include <array>
#include <functional>
#include <optional>
#include <tuple>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

#define TWELVE 12
#define NEGATIVE -3
#define SUM (TWELVE + 1u)
#define UNGUARDED 1 + 2
#define DOUBLED(V) ((V) * 2)

using Byte = uint8_t;
typedef Byte Octet;
typedef long long Long;
using Range = std::pair<Byte, int>;

const int Base = 1;
constexpr Byte Wrapped = Byte(300);
static const int8_t Table[] = {3, -1, 4, -128, 5};
constexpr unsigned Padded[4] = {7, 8};
const int Grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
const int Ragged[2][3] = {{1}, {4, 5}};
const Byte Large[256] = {1};

namespace first {
enum { Start = 1, Next, Last };
const int Base = 10;
const int Twice = Base * 2;
int own() { return Base; }
int outer() { return ::Base; }
int same(int V) { return 1; }
const int Called = same(0);
namespace inner { int found() { return Base + Next; } }
} // namespace first
namespace second {
enum { Start = 5, Next, Last };
const int Base = 20;
const int Twice = Base * 2;
int same(int V) { return 2; }
const int Called = same(0);
} // namespace second
namespace third::deep { int only(int V) { return V & 6; } }
namespace { int hidden(int V) { return V & 5; } }
int same(int V) { return 0; }

enum Plain { Zero, One, Seven = 7 };
enum Signed { Minus = -2, AfterMinus };
enum High { Low = 1, Top = 0x80000000 };
enum Huge { Small = 1, Big = 1ull << 40 };
enum Carry { Full = 0xffffffff, Over };
enum Narrow : uint8_t { N0, N255 = 255 };
enum Fixed : unsigned { F1 = 1, F2 = F1 << 1, FAll = ~F1 };
enum class Scoped { A = -1, B, C };
enum class Tiny : int8_t { A = -128, B };

int kind(Plain V) { return 1; }
int kind(int V) { return 2; }
int narrow(Narrow V) { return 1; }
int narrow(int V) { return 2; }
int width(uint8_t V) { return 8; }
int width(int V) { return 32; }
int width(uint64_t V) { return 64; }
int width(int A, int B) { return 0; }
template <class T> int generic(T V) { return 1; }
int generic(int V) { return 2; }
template <class T> T next(T V) { return V + 1; }
template <typename T> T larger(const T &A, T B) { return A > B ? A : B; }
template <unsigned Bits> bool fits(uint64_t V) { return V < (1ull << Bits); }
template <int8_t Add, bool Negate> int adjust(int8_t V) { return Negate ? -(V + Add) : V + Add; }
template <int N> int special() { return N; }
template <> int special<3>() { return 0; }
auto trailing(uint64_t V) -> Byte { return V; }
auto deduced(Byte V) { return V; }

int later(Byte A, int B = Base + 1, bool C = true);
int later(Byte A, int B, bool C) { return C ? A + B : A - B; }
int shadowing(int A, int B = Base);
int shadowing(int Base, int B) { return B; }

void set(unsigned &Out, uint64_t V) { Out = V; }
void setBoth(int &A, int &B) { A = 1; B += 2; }
bool maybeSet(uint64_t V, Byte *Out = nullptr) {
  if (V & 1) return false;
  if (Out) *Out = V;
  return true;
}
int readAfter(int *A, const int *B) { *A = 9; return *B; }
int readConverted(int &A, const int64_t &B) { A = 9; return B; }
int readElement(int &A, const int &B) { A = 9; return B; }
int bump(int &V) { return ++V & 1; }
int sumOf(int A, int B) { return A + B; }
void fill(int List[2]) { List[0] = 9; }
void extend(SmallVectorImpl<Byte> &List, uint64_t V) { List.push_back(V); }
Byte grow(SmallVectorImpl<Byte> &List) { List.push_back(1); return 2; }
void byValue(SmallVector<Byte, 2> List) { List[0] = 9; }
unsigned total(ArrayRef<Byte> List) {
  unsigned Sum = 0;
  for (Byte Each : List) Sum += Each;
  return Sum;
}
int readView(ArrayRef<int> View, int &First) { First = 9; return View[0]; }
int factorial(int N) { return N <= 1 ? 1 : N * factorial(N - 1); }

std::optional<Byte> lowByte(uint64_t V) {
  if (V > 1000) return std::nullopt;
  if (V == 7) return {};
  return V;
}
Range split(uint64_t V) {
  if (V & 1) return {V, -1};
  return std::make_pair(V >> 1, V >> 8);
}
std::optional<std::pair<int, bool>> both(uint64_t V) {
  if (V & 2) return std::nullopt;
  return std::pair(V & 0xff, V & 4);
}
int apply(std::function<int(Byte)> F, uint64_t V) { return F(V); }
int applyRef(function_ref<Byte(int)> F, int V) { return F(V); }

constexpr uint64_t Braced = uint64_t{1} << 32;
const int Left = 3, Right{4}, Rows[] = {5, 6};
int nearest(long V) { return 1; }
int beforeOverload() { return nearest(1); }
int nearest(int V) { return 2; }
struct Counter {
  int Count = -1, Step = 1;
  int next() { return Count += Step; }
  int second() { return next() + 1; }
};
