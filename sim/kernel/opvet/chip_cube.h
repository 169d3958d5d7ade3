#pragma once

// The calls of a cube core, and of Matmul.

#include "chip.h"
#include "tiling_stamp.h"

// The vendor's compiler declares these.
enum QuantMode_t : std::uint8_t {
  NoQuant,
  F322F16,
  F322BF16,
  // Each of the rest scales by one word, and its V form by a word for each column.
  DEQF16 = 4,
  VDEQF16,
  QF322B8_PRE,
  VQF322B8_PRE,
  REQ8,
  VREQ8,
  QF322FP8_PRE,
  VQF322FP8_PRE,
  QF322HIF8_PRE,
  VQF322HIF8_PRE,
  QF322HIF8_PRE_HYBRID,
  VQF322HIF8_PRE_HYBRID,
  QS322BF16_PRE,
  VQS322BF16_PRE,
  QF322F16_PRE,
  VQF322F16_PRE,
  QF322BF16_PRE,
  VQF322BF16_PRE,
  QF322F32_PRE,
  VQF322F32_PRE,
};

#pragma GCC visibility push(default)
namespace opvet::sim {

// A tensor in any memory.
struct Place {
  bool is_global = false;
  Global global = {};
  Local local = {};
};

// What a pointer points at. Kernels also make pointers of plain addresses, which are then `in` that memory.
Place place_at(const volatile void* pointer, Element element, const Space* in);

// Whether float factors are first rounded to fewer bits, and which way a tie goes.
enum class Hf32 : std::uint8_t { off, ties_to_even, ties_away };

// Row by row in global memory, or with `by_columns` column by column, to fractals in L1.
void load_matrices(const Call& call, const Local& to, const Place& from, const Fractals& layout,
                   bool by_columns);

// Fractals in rows and columns. Every figure counts fractals.
struct FractalBlock {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t start;
  std::int64_t source_column_stride;
  std::int64_t destination_column_stride;
  bool transposes_each = false;
  bool transposes_all = false;
};
void load_fractals(const Call& call, const Local& to, const Place& from, const FractalBlock& block);

// The scales of a factor. Every figure counts their fractals, of 16 rows by a pair.
struct ScaleBlock {
  std::int64_t bands;
  std::int64_t pairs;
  std::int64_t start;
  std::int64_t source_stride;
  std::int64_t destination_stride;
};
void load_scales(const Call& call, const Local& factor, const Local& from, const ScaleBlock& block);

// So many fractals of a 4:2 sparse factor's indices.
void load_indices(const Call& call, const Local& factor, const Local& from, std::int64_t start,
                  std::int64_t count);

// Squares of one, two or four fractals, each transposed. Every figure counts fractals.
struct Squares {
  std::int64_t count;
  std::int64_t start;
  std::int64_t source_stride;
  std::int64_t source_part_stride;
  std::int64_t destination_stride;
  std::int64_t destination_part_stride;
};
void load_squares(const Call& call, const Local& to, const Local& from, const Squares& squares);

struct FeatureMap {
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t padding[4] = {};  // Left, right, top and bottom.
};

// A part of the matrix that has a row for each place of a filter on the feature map.
struct Windows {
  struct Axis {
    std::int64_t stride;
    std::int64_t filter;
    std::int64_t dilation;
  };
  std::int64_t channels;
  std::int64_t first_row;
  std::int64_t rows;
  std::int64_t first_column;
  std::int64_t columns;
  Axis across;
  Axis down;
  bool transposes;
  bool uses_right_map;
  bool uses_stride = false;
};
void set_feature_map(bool is_right, const FeatureMap& map);
void set_window_padding(std::uint64_t value);
void set_window_repeats(std::int64_t repeats, std::int64_t destination_stride);
void load_windows(const Call& call, const Local& to, const Local& from, const Windows& windows);

void fill_blocks(const Call& call, const Local& to, std::int64_t repeats, std::int64_t blocks,
                 std::int64_t gap, std::uint64_t value);

void set_hf32(bool is_on);
void set_hf32_ties(bool go_away);

struct Multiplication {
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  bool starts_at_zero;
  bool starts_at_bias;
  bool pads_k_to_16;
  bool may_be_vector;
  std::int64_t unit_flag;
  bool has_scales;
  bool is_sparse = false;
};

// What happens to sums on their way out of L0C.
struct Finishing {
  QuantMode_t mode = NoQuant;
  bool has_relu = false;
  std::uint64_t word = 0;
};

struct ResultCopy {
  enum class Layout : std::uint8_t { fractals, rows, columns };
  Layout layout;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t source_stride;       // In rows of a fractal.
  std::int64_t destination_stride;  // In bytes.
  Finishing finishing;
  std::int64_t unit_flag;
  bool splits_channels;
  std::int64_t matrices = 1;
  std::int64_t source_matrix_stride = 0;       // In rows of a fractal.
  std::int64_t destination_matrix_stride = 0;  // In elements.
  std::int64_t source_row_stride = 1;
  std::int64_t halving = 0;  // Between the two vector cores: 1 by rows, and 2 by columns.
  std::int64_t vector_core = 0;
};

// The registers that DataCopy from L0C reads, where Fixpipe has parameters.
struct ResultRegisters {
  std::int64_t matrices = 0;
  std::int64_t source_matrix_stride = 0;
  std::int64_t destination_matrix_stride = 0;
  std::uint64_t word = 0;
  Local words = {};
};
ResultRegisters result_registers();
void set_result_registers(const ResultRegisters& registers);
void clear_unit_flags();
// For calls that name no mode.
QuantMode_t implied_quant_mode(const Call& call, Type sums, Type to, bool has_word, bool has_words);
// Where the C API's copies into L1 put their rows, pieces and matrices.
std::uint64_t matrix_load_register();
void set_matrix_load_register(std::uint64_t word);

enum class MatmulPolicy : std::uint8_t {
  plain,
  with_scales,
  upper_triangle,
  lower_triangle,
  three_by_three,
  split_rows,
  unknown
};

// What a Matmul object has been told.
struct MatmulRequest {
  enum class Format : std::uint8_t { rows, padded_rows, columns, fractals };
  struct Factor {
    Place place;
    Format format = Format::rows;
    bool is_transposed = false;
    bool may_be_transposed = false;  // As its MatmulType says.
  };
  struct Tiling {
    std::int64_t base_m = 0, base_n = 0, base_k = 0;
    std::int64_t depth_a = 0, depth_b = 0;
    std::int64_t buffers_a = 0, buffers_b = 0, buffers_c = 0;
    bool goes_along_n = false;
    bool asks_for_bias = false;
    std::int64_t most_l1_bytes = 0;  // What the vendor's tiling might take, in place of opvet's.
    TilingStamp stamp = {};
  };

  MatmulPolicy policy = MatmulPolicy::plain;
  Factor a, b, scales_of_a, scales_of_b;
  Place bias, words, indices;
  bool is_sparse = false;
  bool keeps_k_apart = false;  // Each baseK of a tile is a tile of its own.
  bool has_bias = false, has_word = false, has_words = false, has_relu = false, splits_channels = false;
  std::uint64_t word = 0;
  Format result_format = Format::rows;
  std::int64_t m = 0, n = 0, k = 0;
  std::int64_t whole_m = 0, whole_n = 0, whole_ka = 0, whole_kb = 0, whole_result_n = 0;
  bool l1_has_whole_shape = false;
  bool has_outer_schedule = false;
  bool has_unit_flag = false;
  bool has_own_sums = false;  // The kernel gives it a tensor in L0C.
  Tiling tiling;
  Hf32 hf32 = Hf32::off;
  std::uint8_t vector_core = 0;  // Whose UB a cube core writes.
  std::int32_t object = -1;      // From begin_matmul.
};

struct MatmulOutput {
  Place place;
  std::int64_t atomic;  // 1 adds, 2 takes the larger, and 3 the smaller.
  bool is_packed;
  bool waits;
};

// A kernel that refers to one of these needs cube cores.
namespace cube_work {

void multiply(const Call& call, const Local& to, const Local& a, const Local& b, const Local* bias,
              const Multiplication& how);
void copy_result(const Call& call, const Place& to, const Local& from, const Local* words,
                 const ResultCopy& how);

std::int32_t begin_matmul(const Call& call);
// The kernel sets a bias or, with null, disables it. A tiling without one makes the device ignore it.
void state_bias(const Call& call, const Place* bias, bool is_enabled);
// Computes the tile of that number, in the tiling's order, and keeps it for take_tile.
void compute_tile(const Call& call, const MatmulRequest& request, std::int64_t tile, bool adds, bool queues);
void compute_tile_in(const Call& call, const MatmulRequest& request, std::int64_t tile, bool adds,
                     const Local& sums);
void take_tile(const Call& call, const MatmulRequest& request, const MatmulOutput& output, bool keeps);
void compute_all(const Call& call, const MatmulRequest& request, const MatmulOutput& output);
void wait_for_matmul(const Call& call);
// The two vector cores of a block wait for each other, and both go on with the first one's request.
void share_request(const Call& call, MatmulRequest& request);
void end_matmul(const Call& call);
// What the cube core's own calls see of the work that it does for its clients.
void serve_matmul(const Call& call, const MatmulRequest& request);
// REGIST_MATMUL_OBJ has so many clients on each vector core. They do the cube core's work here.
void reserve_flags(std::int32_t objects);

}  // namespace cube_work
}  // namespace opvet::sim
#pragma GCC visibility pop
