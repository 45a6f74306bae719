#include <gtest/gtest.h>

#include "gpu/occupancy.h"
#include "gpu/sass.h"

namespace profdb::gpu {
namespace {

TEST(Sass, LosesWhatAnyEditShifts) {
  EXPECT_EQ(without_places("@!P0   LDG.E R2, desc[UR4][R4.64+0x10]"), "@!P LDG.E R, desc[UR][R.64+0x10]");
  EXPECT_EQ(without_places("IMAD R1, R12.reuse, 0x4, c[0x0][0x160]"), "IMAD R, R, 0x4, c[0x0][]");
  EXPECT_EQ(without_places("BSSY B0, 0x7e00000260"), without_places("BSSY B1, 0x7e00001000"));
  EXPECT_EQ(without_places("BRX R4 -0x1a0"), without_places("BRX R6 -0x200"));
  EXPECT_NE(without_places("MOV R1, 0x10"), without_places("MOV R1, 0x20"));
  EXPECT_NE(without_places("MOV R1, RZ"), without_places("MOV R1, R2"));
}

TEST(Sass, KnowsItsOpcodes) {
  EXPECT_EQ(opcode_of("@P0  STL.128 [R1], R4"), "STL.128");
  EXPECT_EQ(bytes_moved_by("STL.128"), 16);
  EXPECT_EQ(bytes_moved_by("LDL.LU.U8"), 1);
  EXPECT_TRUE(is_fp64_opcode("F2F.F64.F32"));
  EXPECT_FALSE(is_fp64_opcode("DEPBAR.LE"));
  EXPECT_TRUE(is_tensor_opcode("UTCHMMA"));
  EXPECT_FALSE(is_tensor_opcode("HFMA2.MMA"));
}

TEST(Occupancy, FollowsTheTightestLimit) {
  EXPECT_EQ(theoretical_occupancy(80, {256, 32, 0}), 100);
  EXPECT_EQ(theoretical_occupancy(80, {256, 33, 0}), 75);
  EXPECT_EQ(theoretical_occupancy(80, {256, 32, 48 << 10}), 37.5);
  EXPECT_EQ(theoretical_occupancy(80, {32, 16, 0}), 50);
  EXPECT_EQ(theoretical_occupancy(75, {1024, 65, 0}), 0);
  EXPECT_EQ(theoretical_occupancy(42, {256, 32, 0}), std::nullopt);
}

}  // namespace
}  // namespace profdb::gpu
