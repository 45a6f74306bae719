#include "db/store/packed_values.h"

#include <gtest/gtest.h>
#include <sqlite3.h>

#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "db/store/connection.h"
#include "profdb/error.h"

namespace profdb::db {
namespace {

PackedValues pack(const std::vector<Value>& values) {
  ValuePacker packer;
  for (const Value& value : values) packer.add(value);
  return packer.finish();
}

TEST(PackedValues, NameAKindOnlyUpToItsLastChange) {
  const std::vector<Value> values = {std::string("a\"\n"), std::string(), Value(), 7U, 8U, 9U};
  const PackedValues packed = pack(values);
  EXPECT_EQ(packed.json, R"(["a\"\n","",null,7,8,9])");
  EXPECT_EQ(packed.kinds, "2205");
  EXPECT_EQ(unpack_values(packed.kinds, packed.json), values);
}

TEST(PackedValues, SqliteAndWeReadBackEveryByteOfAText) {
  std::string bytes;
  for (int byte = 1; byte < 256; ++byte) bytes += static_cast<char>(byte);
  const std::vector<Value> values = {bytes, std::string("a\0b", 3)};
  const PackedValues packed = pack(values);
  EXPECT_EQ(unpack_values(packed.kinds, packed.json), values);

  Connection db({}, OpenMode::Create);
  EXPECT_EQ(db.list<std::string>("SELECT atom FROM json_each(?)", packed.json).front(), bytes);
}

TEST(PackedValues, ReadTextAsEarlierFormatsEscapedIt) {
  const std::vector<Value> values = {std::string("a\"\n\\\xff")};
  EXPECT_EQ(unpack_values("2", "[\"a\\u0022\\u000a\\u005c\xff\"]"), values);
}

TEST(PackedValues, KeepWhatJsonLacks) {
  const PackedValues packed = pack({-0.0, std::nan(""), -HUGE_VAL, UINT64_MAX});
  const std::vector<Value> values = unpack_values(packed.kinds, packed.json);
  EXPECT_TRUE(std::signbit(std::get<double>(values[0])));
  EXPECT_TRUE(std::isnan(std::get<double>(values[1])));
  EXPECT_EQ(values[2], Value(-HUGE_VAL));
  EXPECT_EQ(values[3], Value(UINT64_MAX));
}

/// Of random bits and of few digits, with sizes between 1 / `limit` and `limit`.
std::vector<Value> random_doubles(double limit) {
  std::mt19937_64 random(1);
  std::vector<Value> values;
  while (values.size() < 20000) {
    const auto real = std::bit_cast<double>(random());
    if (std::abs(real) > 1 / limit && std::abs(real) < limit) values.emplace_back(real);
    values.emplace_back(static_cast<double>(random() % 100000) / 7);
  }
  return values;
}

TEST(PackedValues, WeReadBackEveryDouble) {
  using Limits = std::numeric_limits<double>;
  std::vector<Value> values = random_doubles(Limits::infinity());
  values.insert(values.end(), {Limits::max(), Limits::lowest(), Limits::min(), Limits::denorm_min(), 1e15});
  const PackedValues packed = pack(values);
  EXPECT_EQ(unpack_values(packed.kinds, packed.json), values);
}

TEST(PackedValues, SqliteReadsBackTheSameDoubles) {
  // SQLite 3.50 misreads the last bits of more extreme numbers. 3.40 and 3.54 do not.
  const int version = sqlite3_libversion_number();
  const std::vector<Value> values =
      random_doubles(version >= 3'041'000 && version < 3'054'000 ? 1e80 : 1e280);
  const PackedValues packed = pack(values);

  Connection db({}, OpenMode::Create);
  const auto from_sqlite = db.list<double>("SELECT atom FROM json_each(?)", packed.json);
  EXPECT_TRUE(std::vector<Value>(from_sqlite.begin(), from_sqlite.end()) == values);
}

TEST(PackedValues, WriteALongRunOnce) {
  std::vector<Value> values = {5U, 6U};
  values.insert(values.end(), 100, 0U);
  values.insert(values.end(), {7U, 7U});
  const PackedValues packed = pack(values);
  EXPECT_EQ(packed.json, R"({"0+0":[5,6],"2+99":[0,7,7]})");
  EXPECT_EQ(packed.count, values.size());
  EXPECT_EQ(unpack_values(packed.kinds, packed.json), values);
}

TEST(PackedValues, RunsKeepTheirKindsAndLengths) {
  std::vector<Value> values(70'000, 1U);
  for (const Value& value :
       {Value(std::uint64_t{1}), Value(std::string("a,]")), Value(), Value(1.0F), Value(1.0)})
    values.insert(values.end(), 20, value);
  const PackedValues packed = pack(values);
  EXPECT_EQ(unpack_values(packed.kinds, packed.json), values);
}

TEST(PackedValues, DamageIsAnError) {
  for (const char* json :
       {"", "[", "[1,", "[1", "[x]", "[-1]", "{", R"({"1+0":[1]})", R"({"0+99999999":[1]})", R"({"0+1":[1])"})
    EXPECT_THROW(unpack_values("6", json), Error) << json;
  for (const char* json : {R"(["open\u00)", R"(["open)", R"(["\x"])", "[1]", "[[[["})
    EXPECT_THROW(unpack_values("2", json), Error) << json;
}

}  // namespace
}  // namespace profdb::db
