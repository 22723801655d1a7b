// Straight-line functions of the kinds that kernels are made of, for `python -m benchmarks.compare_c`.
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef _Float16 f16;
#define VECTOR(n) __attribute__((ext_vector_type(n)))
typedef float float2 VECTOR(2), float3 VECTOR(3), float4 VECTOR(4);
typedef int int2 VECTOR(2), int4 VECTOR(4);
typedef short short2 VECTOR(2), short4 VECTOR(4);
typedef u8 uchar4 VECTOR(4);
typedef f16 half2 VECTOR(2), half4 VECTOR(4);
typedef double double2 VECTOR(2);
#define GLOBAL __attribute__((address_space(1)))
#define LOCAL __attribute__((address_space(3)))
#define CONSTANT __attribute__((address_space(4)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
struct Particle { float x, y, z, mass; };
struct Header { u8 kind, flags; u16 length; u32 id; };

u32 pack_rgba(u32 r, u32 g, u32 b, u32 a) { return (r & 255) | (g & 255) << 8 | (b & 255) << 16 | a << 24; }
u32 pack_bytes(u8 r, u8 g, u8 b, u8 a) { return r | g << 8 | b << 16 | (u32)a << 24; }
u32 swap_red_blue(u32 p) { return (p & 0xff00ff00) | (p >> 16 & 255) | (p & 255) << 16; }
u16 to_565(u32 p) { return (p >> 8 & 0xf800) | (p >> 5 & 0x7e0) | (p >> 3 & 31); }
u32 luma(u32 p) { return (77 * (p & 255) + 150 * (p >> 8 & 255) + 29 * (p >> 16 & 255)) >> 8; }
u8 blend(u8 a, u8 b, u8 t) { return (a * (255 - t) + b * t) / 255; }
int signed_field(int x) { return x << 9 >> 20; }
u32 set_field(u32 w, u32 v) { return (w & ~0x3f0) | (v << 4 & 0x3f0); }
u32 low_bits(u32 x, u32 n) { return x & ((1u << n) - 1); }
u32 test_bit(u32 x, u32 n) { return x >> n & 1; }
u32 clear_lowest(u32 x) { return x & (x - 1); }
int is_power_of_two(u32 x) { return x && !(x & (x - 1)); }
u32 round_up(u32 x) { return (x + 63) / 64 * 64; }
u32 next_power(u32 x) { return 1u << (32 - __builtin_clz(x - 1)); }
u32 gray(u32 x) { return x ^ x >> 1; }
u32 spread(u32 x) { x = (x | x << 8) & 0x00ff00ff; x = (x | x << 4) & 0x0f0f0f0f; return (x | x << 2) & 0x33333333; }
u32 murmur(u32 h) { h ^= h >> 16; h *= 0x85ebca6b; h ^= h >> 13; h *= 0xc2b2ae35; return h ^ h >> 16; }
u32 xorshift(u32 x) { x ^= x << 13; x ^= x >> 17; return x ^ x << 5; }
u32 lcg(u32 x) { return x * 1664525 + 1013904223; }
u32 fnv(u32 h, u8 c) { return (h ^ c) * 16777619; }
u32 crc_bit(u32 c) { return c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1; }
u32 rotate_left(u32 x, u32 n) { return x << (n & 31) | x >> (-n & 31); }
u32 chacha(u32 a, u32 b, u32 d) { a += b; d ^= a; return d << 16 | d >> 16; }
u32 multiply_add(u32 a, u32 b, u32 c) { return a * b + c; }
u32 times_five(u32 x) { return 5 * x; }
int sign(int x) { return (x > 0) - (x < 0); }
int distance(int a, int b) { return a > b ? a - b : b - a; }
int median(int a, int b, int c) { return MAX(MIN(a, b), MIN(MAX(a, b), c)); }
short saturate16(int x) { return MIN(MAX(x, -32768), 32767); }
u8 add_saturated(u8 a, u8 b) { return MIN(a + b, 255); }
u32 sub_saturated(u32 a, u32 b) { return a > b ? a - b : 0; }
u32 average(u32 a, u32 b) { return (a & b) + ((a ^ b) >> 1); }
int in_range(int x, int low, int high) { return x >= low && x < high; }
int is_digit(char c) { return c >= '0' && c <= '9'; }
char to_upper(char c) { return c >= 'a' && c <= 'z' ? c - 32 : c; }
u32 count_if(u32 n, int a, int b) { return n + (a < b); }
int third(int x) { return x / 3; }
int half_of(int x) { return x / 2; }
int weekday(int x) { return x % 7; }
int divide(int a, int b) { return a / b; }
u32 modulo(u32 a, u32 b) { return a % b; }
u16 divide16(u16 a, u16 b) { return a / b; }
u8 divide8(u8 a, u8 b) { return a / b; }
short minimum16(short a, short b) { return MIN(a, b); }
u16 swap16(u16 x) { return x << 8 | x >> 8; }
signed char negate8(signed char x) { return -x; }
u64 widen(u32 a, u32 b) { return (u64)a * b; }
int fixed_multiply(int a, int b) { return (long)a * b >> 16; }
u32 reduce(u32 x, u32 n) { return (u64)x * n >> 32; }
u64 add64(u64 a, u64 b, u32 c) { return a + b + c; }
u64 join(u32 low, u32 high) { return (u64)high << 32 | low; }
u64 rotate64(u64 x) { return x << 13 | x >> 51; }
u64 shift64(u64 x, int n) { return x >> n; }
long magnitude64(long x) { return x < 0 ? -x : x; }
long maximum64(long a, long b) { return MAX(a, b); }
int count64(u64 x) { return __builtin_popcountl(x); }
int leading64(u64 x) { return __builtin_clzl(x); }
u64 swap64(u64 x) { return __builtin_bswap64(x); }
u64 thousands(u64 x) { return x / 1000; }
u64 divide64(u64 a, u64 b) { return a / b; }
u64 high64(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }
u64 pcg(u64 s) { return s * 6364136223846793005 + 1442695040888963407; }
int overflows(u32 a, u32 b) { return __builtin_add_overflow(a, b, &a); }
float polynomial(float x) { return ((0.25f * x + 0.3f) * x + 0.7f) * x + 1; }
float saturate(float x) { return __builtin_fminf(__builtin_fmaxf(x, 0), 1); }
float relu(float x) { return x > 0 ? x : 0; }
float leaky(float x) { return x < 0 ? 0.01f * x : x; }
float smooth(float t) { return t * t * (3 - 2 * t); }
float fraction(float x) { return x - __builtin_floorf(x); }
float length(float x, float y) { return __builtin_sqrtf(x * x + y * y); }
float sigmoid(float x) { return 1 / (1 + __builtin_expf(-x)); }
float halved(float x) { return (x + 3) / 2; }
float with_sign(float a, float b) { return __builtin_copysignf(a, b); }
float from_byte(u32 p) { return (p >> 8 & 255) * (1.0f / 255); }
u8 to_byte(float x) { return x * 255 + 0.5f; }
float unit(u32 x) { return (x >> 8) * 0x1p-24f; }
int nearest(float x) { return __builtin_roundf(x); }
int is_finite(float x) { return __builtin_isfinite(x); }
float from_long(long x) { return x; }
double mean(double a, double b) { return (a + b) * 0.5; }
double ratio(double a, double b) { return a / b; }
double horner(double x) { return (2.5 * x + 0.1) * x + 3; }
long to_long(double x) { return x; }
double from_long64(u64 x) { return x; }
f16 scale_half(f16 a, f16 b) { return a * b + 1; }
f16 narrow(float a, float b) { return a + b; }
float accumulate(f16 a, f16 b, float c) { return (float)a * b + c; }
float dot(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
float3 cross(float3 a, float3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
float2 complex_product(float2 a, float2 b) { return (float2){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
float4 scale4(float4 a, float s) { return a * s; }
float4 reversed(float4 a) { return a.wzyx; }
int4 shifted4(int4 a, int4 b) { return (a << 2) + b; }
int2 minimum2(int2 a, int2 b) { return __builtin_elementwise_min(a, b); }
short2 add_shorts(short2 a, short2 b) { return a + b; }
short4 scale_shorts(short4 a, short4 b) { return a * b + (short)3; }
uchar4 add_bytes(uchar4 a, uchar4 b) { return a + b; }
half2 swap_halves(half2 a) { return a.yx; }
half4 axpy_halves(half4 a, half4 b, f16 s) { return a * s + b; }
double2 add_doubles(double2 a, double2 b) { return a + b; }
float4 to_floats(uchar4 a) { return __builtin_convertvector(a, float4); }
float stencil(const GLOBAL float *p, int i) { return p[i - 1] + p[i] + p[i + 1]; }
float element(const GLOBAL float *m, int row, int column, int width) { return m[row * width + column]; }
void copy4(GLOBAL float4 *to, const GLOBAL float4 *from, u32 i) { to[i] = from[i]; }
void swap(GLOBAL int *a, GLOBAL int *b) { int t = *a; *a = *b; *b = t; }
void move(GLOBAL struct Particle *p, float dt) { p->x += dt; p->y += dt; p->z += dt; }
void clone(GLOBAL struct Particle *to, const GLOBAL struct Particle *from) { *to = *from; }
void fill(GLOBAL struct Header *h, u32 id) { h->kind = 1; h->flags = 0; h->length = 8; h->id = id; }
u32 big_endian(const GLOBAL u8 *p) { return (u32)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
int samples(const GLOBAL short *p) { return p[0] + p[1]; }
float gather(const GLOBAL float *v, const GLOBAL int *at, int i) { return v[at[i]]; }
float weighted(const CONSTANT float *w, float a, float b) { return w[0] * a + w[1] * b; }
void fold(LOCAL float *tile, u32 i) { tile[i] += tile[i + 64]; }
void transpose(LOCAL float *tile, u32 x, u32 y, float v) { tile[x * 33 + y] = v; }
void plain(int *p, long i) { p[i]++; }
u32 ticket(GLOBAL u32 *n) { return __atomic_fetch_add(n, 1, __ATOMIC_RELAXED); }
void raise(GLOBAL int *m, int v) { __atomic_fetch_max(m, v, __ATOMIC_RELAXED); }
int claim(GLOBAL int *lock) { int free = 0; return __atomic_compare_exchange_n(lock, &free, 1, 0, 2, 2); }
void publish(GLOBAL int *flag) { __atomic_store_n(flag, 1, __ATOMIC_RELEASE); }
