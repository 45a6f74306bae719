#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "profdb/error.h"
#include "record/payload/decoder.h"
#include "record/payload/registry.h"

namespace profdb::payload {
namespace {

using namespace entry_flag;
using namespace std::string_literals;
using enum SchemaType;

constexpr std::uint64_t kInt8 = 11, kUint8 = 12, kUint16 = 14, kUint32 = 16, kUint64 = 18, kDouble = 20;
constexpr std::uint64_t kString = 75, kUtf16 = 77, kUtf32 = 78, kHandle = 80;

/// Packed, without padding.
template <class... Values>
std::string bytes_of(Values... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

class PayloadDecoderTest : public testing::Test {
 protected:
  struct Given {
    std::uint64_t id;
    std::string bytes;
    std::uint64_t address = 0x1000;
  };

  std::string decoded(const std::vector<Given>& given) {
    std::vector<Payload> payloads;
    std::vector<std::vector<char>> exact;  // With no slack, so that a sanitizer sees any read past the end.
    for (const auto& [id, bytes, address] : given) {
      const auto& copy = exact.emplace_back(bytes.begin(), bytes.end());
      payloads.push_back({id, registry_.find(id), {copy.data(), copy.size()}, address});
    }
    Decoded result;
    decode(payloads, {.budget = 100'000}, result);
    problems_ = result.problems;
    return result.json();
  }

  std::string decoded(std::uint64_t id, const std::string& bytes) { return decoded({{id, bytes}}); }
  std::string decoded(const Schema& schema, const std::string& bytes) { return decoded(add(schema), bytes); }
  std::uint64_t add(const Schema& schema) { return registry_.add(schema); }

  testing::AssertionResult refuses(const Schema& schema, std::string_view cause) {
    try {
      return testing::AssertionFailure() << "accepted as " << add(schema);
    } catch (const Error& error) {
      return testing::AssertionResult(std::string(error.what()).find(cause) != std::string::npos)
             << error.what();
    }
  }

  TypeTable types_;
  Registry registry_{types_};
  std::vector<std::string> problems_;
};

TEST_F(PayloadDecoderTest, ReadsUnusualNumbers) {
  EXPECT_EQ(decoded(42, bytes_of<std::uint16_t, std::uint16_t, std::uint16_t>(0x3C00, 0x0001, 0xFC00)),
            R"({"value":[1.0,5.960464477539063e-08,"-inf"]})");
  EXPECT_EQ(decoded(50, bytes_of<std::uint16_t>(0xC020)), R"({"value":-2.5})");
  EXPECT_EQ(decoded(45, bytes_of(0ULL, 0x4000800000000000ULL)), R"({"value":3.0})");
  EXPECT_EQ(decoded(52, bytes_of(0.1F)), R"({"value":0.1})");
  EXPECT_EQ(decoded(kDouble, bytes_of(std::nan(""))), R"({"value":"nan"})");
  EXPECT_EQ(decoded(34, bytes_of(0ULL, 1ULL)), R"({"value":18446744073709551616})");
  EXPECT_EQ(decoded(1, "\xE9"), R"({"value":"é"})");
}

TEST_F(PayloadDecoderTest, UsesTheProgramsTypeSizes) {
  types_.adjust(24, 2, 2);
  types_.adjust(21, 8, 8);
  types_.adjust(26, 0, 0);
  const Schema schema{Static, {{0, 24, "wide"}, {0, 26, "unit"}, {0, 21, "real"}}};
  EXPECT_EQ(decoded(schema, bytes_of(u'a', u'b', 0, 1.5)), R"({"wide":"a","unit":"b","real":1.5})");
}

TEST_F(PayloadDecoderTest, ReadsText) {
  EXPECT_EQ(decoded(kUtf16, bytes_of(u'é', char16_t{0xD83D}, char16_t{0xDE00}, u'\0', u'x')),
            R"({"value":"é😀"})");
  EXPECT_EQ(decoded(kString, "\"\n\xFF"), "{\"value\":\"\\\"\\n\uFFFD\"}");
  EXPECT_EQ(decoded(kUtf32, bytes_of(0x110000)), R"({"value":null})");
  const Schema schema{Dynamic,
                      {{0, kUint8, "n"}, {kLengthInEntry, kString, "s"}, {kZeroTerminated, kString, "l", 2}}};
  EXPECT_EQ(decoded(schema, "\3abcxyz\0\0\0"s), R"({"n":3,"s":"abc","l":["xy","z"]})");
}

TEST_F(PayloadDecoderTest, NamesEnumValues) {
  const auto id = registry_.add(Enum{{{"minus", UINT64_MAX}, {"a", 1, true}, {"b", 4, true}}, 1});
  EXPECT_EQ(decoded(id, "\xFF\1\5\7\0"s), R"({"value":["minus","a","a, b",7,0]})");
}

TEST_F(PayloadDecoderTest, KeepsEntriesThatShareAName) {
  EXPECT_EQ(decoded({Static, {{0, kUint8, "a"}, {0, kUint8, "a"}}}, "\1\2"), R"({"a_0":1,"a":2})");
}

TEST_F(PayloadDecoderTest, ReadsAUnionWithItsOwnSelector) {
  const auto beside =
      add({UnionWithSelector, {{0, kSelectorId, "kind"}, {0, kUint8, "a"}, {0, kUint32, "b"}}});
  EXPECT_EQ(decoded({Static, {{kFixedArray, beside, "all", 2}}}, bytes_of(1, 7, 2, 70'000)),
            R"({"all":[{"a":7},{"b":70000}]})");
  const auto member = add({Static, {{0, kUint8, "kind"}, {0, kUint8, "x"}}});
  const Schema overlaid{UnionWithSelector, {{0, kSelectorId, "kind"}, {0, member, "m"}}, 2};
  EXPECT_EQ(decoded(overlaid, "\1\7"), R"({"m":{"kind":1,"x":7}})");
  EXPECT_EQ(decoded(overlaid, "\2\7"), "");
  EXPECT_EQ(problems_.size(), 1);
}

TEST_F(PayloadDecoderTest, FollowsOffsetsAndPointersIntoOtherPayloads) {
  const Schema offsets{Static, {{kOffsetFromBase, kUint8, "base"}, {kOffsetFromHere, kString, "here"}}};
  EXPECT_EQ(decoded(offsets, bytes_of(16ULL, 1ULL) + "\7hi\0"s), R"({"base":7,"here":"hi"})");

  const auto id = add({Static, {{kPointer | kLengthInPayload, kUint8, "rows", 2}}});
  EXPECT_EQ(
      decoded({{id, bytes_of(0x2001ULL)}, {kReferencedId, "\0\1\2\3\4"s, 0x2000}, {kUint32, bytes_of(2, 2)}}),
      R"({"rows":[[1,2],[3,4]],"value_2":[2,2]})");
}

TEST_F(PayloadDecoderTest, WalksNestedDynamicSchemas) {
  const auto inner = add({Dynamic, {{kZeroTerminated, kUint16, "list"}}});
  EXPECT_EQ(decoded({Dynamic, {{0, inner, "inner"}, {0, kUint32, "after"}}}, bytes_of(u'\1', u'\2', 0, 9)),
            R"({"inner":{"list":[1,2]},"after":9})");
}

TEST_F(PayloadDecoderTest, KeepsWhatAShortOrWrongPayloadDoesHold) {
  EXPECT_EQ(decoded({Static, {{0, kUint8, "a"}, {0, kUint8, "far", 0, 900}, {0, kUint8, "b", 0, 1}}}, "\1\2"),
            R"({"a":1,"b":2})");
  EXPECT_EQ(problems_, std::vector{"entry \"far\" reaches past the end of its payload"s});
  EXPECT_EQ(decoded({Dynamic, {{0, kInt8, "n"}, {kLengthInEntry, kUint64, "v"}}}, "\xFF"), R"({"n":-1})");
  EXPECT_EQ(problems_, std::vector{"entry \"v\" has an impossible length"s});
  EXPECT_EQ(decoded({Dynamic, {{kZeroTerminated, kString, "s"}}}, "no end"), "");
  EXPECT_EQ(decoded({Static, {{kOffsetFromBase, kUint8, "x"}}}, bytes_of(UINT64_MAX)), "");
  EXPECT_EQ(decoded(kHandle, bytes_of(5ULL)), R"({"value":null})");
}

TEST_F(PayloadDecoderTest, StopsWhereAFewBytesDescribeEndlessJson) {
  std::uint64_t id = kUint8;
  for (std::size_t level = 0; level < kMaxNesting; ++level) {
    id = add({Static, {{kOffsetFromBase, id, "left"}, {kOffsetFromBase, id, "right"}}});
  }
  EXPECT_EQ(decoded(id, std::string(16, '\0')), "");
  EXPECT_EQ(problems_, std::vector{"its payloads decode to more than the limit of 100000 bytes"s});
  EXPECT_TRUE(refuses({Static, {{0, id}}}, "nested deeper"));
}

TEST_F(PayloadDecoderTest, RefusesInvalidSchemas) {
  const auto dynamic = add({Dynamic, {{0, kUint8}}});
  const auto plain_union = add({Union, {{0, kUint8}}});
  EXPECT_TRUE(refuses({Static, {}}, "0 entries"));
  EXPECT_TRUE(refuses({SchemaType{9}, {{0, kUint8}}}, "not a type of schema"));
  EXPECT_TRUE(refuses({Static, {{0, kRawId}}}, "not one for entries"));
  EXPECT_TRUE(refuses({.entries = {{0, kFirstStaticId}}, .id = kFirstStaticId}, "not registered before"));
  EXPECT_TRUE(refuses({.entries = {{0, kUint8}}, .id = kFirstDynamicId}, "outside the range"));
  EXPECT_TRUE(refuses({.entries = {{0, kUint8}}, .pack_align = 3}, "power of two"));
  EXPECT_TRUE(refuses({Static, {{0, kUint32, "a", 0, 2}}, 4}, "past its static size"));
  EXPECT_TRUE(refuses({Static, {{0, kUint8, "a", 0, UINT64_MAX}}}, "above the limit"));
  EXPECT_TRUE(refuses({Static, {{kZeroTerminated, kUint8}}}, "variable length"));
  EXPECT_TRUE(refuses({Static, {{0, dynamic}}}, "variable length"));
  EXPECT_TRUE(refuses({Dynamic, {{kFixedArray, dynamic, "a", 2}}}, "array of a dynamic schema"));
  EXPECT_TRUE(refuses({Static, {{kFixedArray, plain_union, "a", 2}}}, "array of unions"));
  EXPECT_TRUE(refuses({Dynamic, {{kLengthInEntry, kUint8, "a", 1}, {0, kUint8}}}, "not an earlier entry"));
  EXPECT_TRUE(refuses({Static, {{0, kDouble}, {0, plain_union}}}, "not an integer"));
  EXPECT_TRUE(refuses({UnionWithSelector, {{0, kUint8}}}, "exactly one entry"));
}

TEST_F(PayloadDecoderTest, SchemasAndEnumsShareTheirIds) {
  EXPECT_EQ(registry_.add(Enum{{{"a", 1}}, 4, kFirstStaticId}), kFirstStaticId);
  EXPECT_TRUE(refuses({.entries = {{0, kUint8}}, .id = kFirstStaticId}, "belongs to another"));
  EXPECT_EQ(registry_.add(Enum{{{"a", 1}}}), kFirstDynamicId);
  EXPECT_EQ(add({Static, {{0, kUint8}}}), kFirstDynamicId + 1);
}

TEST_F(PayloadDecoderTest, AnySchemaAndBytesGiveValidJson) {
  const auto pick = [](const std::vector<std::uint64_t>& choices) { return *rc::gen::elementOf(choices); };
  EXPECT_TRUE(rc::check([&] {
    std::vector<std::uint64_t> types = {1, kInt8, kUint16, kUint64, 21, 32, 42, kString, kUtf16, kSelectorId};
    for (int attempt = 0; attempt < 40; ++attempt) {
      Schema schema{.type = SchemaType{pick({1, 2, 2, 3, 4})}, .pack_align = pick({0, 0, 1, 2})};
      for (std::uint64_t count = pick({1, 2, 3}); count > 0; --count) {
        const std::uint64_t flags = pick({0, 0, 0, 2, 4, 8}) | pick({0, 0, 0, 0x10, 0x20, 0x30, 0x40});
        schema.entries.push_back({flags, pick(types), *rc::gen::arbitrary<std::string>(), pick({0, 0, 1, 2}),
                                  pick({0, 0, 0, 1, 40})});
      }
      try {
        types.push_back(add(schema));
      } catch (const Error&) {
        continue;
      }
      const auto bytes = *rc::gen::container<std::string>(rc::gen::element<char>(0, 0, 0, 0, 1, 2, 8, -1));
      const std::string json = decoded({{types.back(), bytes, 1}, {kUint8, "\2"}});
      // Only a first payload that is over the budget keeps the second from being decoded.
      const bool is_over_budget =
          !problems_.empty() &&
          problems_.back() == "its payloads decode to more than the limit of 100000 bytes";
      RC_ASSERT(nlohmann::json::accept(json) || (json.empty() && is_over_budget));
    }
  }));
}

}  // namespace
}  // namespace profdb::payload
