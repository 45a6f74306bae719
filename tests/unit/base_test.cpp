#include <gtest/gtest.h>

#include <cmath>

#include "base/json.h"
#include "base/text.h"
#include "base/time.h"
#include "base/units.h"
#include "base/utf8.h"
#include "profdb/error.h"

namespace profdb {
namespace {

TEST(Time, ReadsWhatPeopleAndGitWrite) {
  for (const char* text :
       {"2025-03-04T22:20:00Z", "2025-03-04 22:20", "2025-03-04T23:20:00+01:00", "2025-03-04 14:20:00 -0800",
        " 2025-03-04T22:20:00.123456 ", "2025-03-04 22:20:00 UTC"}) {
    EXPECT_EQ(format_time(parse_time(text)), "2025-03-04T22:20:00Z") << text;
  }
  EXPECT_EQ(parse_time("1970-01-02"), 86400);
}

TEST(Time, RefusesWhatIsAmbiguousOrImpossible) {
  for (const char* text :
       {"", "04/03/2025", "25-03-04", "2025-02-30", "2025-03-04T25:00", "2025-03-04 noon"}) {
    EXPECT_THROW(parse_time(text), Error) << text;
  }
}

TEST(Utf8, OnlyWellFormedCharactersPass) {
  EXPECT_TRUE(is_utf8("aé步\U0010FFFF"));
  // Cut short, overlong, a surrogate, past U+10FFFF, and a stray continuation byte.
  for (const char* text : {"\xe6\xad", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\x80"})
    EXPECT_FALSE(is_utf8(text)) << text;
  EXPECT_EQ(valid_utf8("\xe6\"é\xff"), "\uFFFD\"é\uFFFD");
}

TEST(JsonString, HasNoControlCodeAndNoStrayByte) {
  EXPECT_EQ(json_string({}), R"("")");
  EXPECT_EQ(json_string("\"\\\n\x1b\x7f\xc2\x9b"), R"("\"\\\n\u001B\u007F\u009B")");
  EXPECT_EQ(json_string("é\xff"), "\"é\uFFFD\"");
}

TEST(Units, ScaleTimesSizesAndRates) {
  EXPECT_EQ(readable(1250000, "ns"), "1.25 ms");
  EXPECT_EQ(readable(999999, "ns"), "1 ms");
  EXPECT_EQ(readable(5e13, "ns"), "50,000 s");
  EXPECT_EQ(readable(2.5e9, "byte/s"), "2.5 GB/s");
  EXPECT_EQ(readable(1.41e9, "hz"), "1.41 GHz");
  EXPECT_EQ(readable(-123456, "inst"), "-123,456 inst");
  EXPECT_EQ(readable(0.01234, "%"), "0.0123%");
  EXPECT_EQ(readable(100), "100");
  EXPECT_EQ(readable(std::nan(""), "ns"), "n/a");
}

TEST(Text, ClosestFindsSlipsAndParts) {
  const std::vector<std::string> names = {"name", "duration_ns", "device", "device_id"};
  EXPECT_EQ(closest("nmae", names), std::vector<std::string>{"name"});
  EXPECT_EQ(closest("DURATION", names), std::vector<std::string>{"duration_ns"});
  EXPECT_TRUE(closest("kernel", names).empty());
}

}  // namespace
}  // namespace profdb
