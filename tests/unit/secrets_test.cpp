#include "gpu/secrets.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

namespace profdb::gpu {
namespace {

TEST(Secrets, TheirValuesAreMaskedAndNothingElse) {
  const std::pair<std::string, std::string> cases[] = {
      {"env HF_TOKEN=x A=1 ./app", "env HF_TOKEN=*** A=1 ./app"},
      {"PGPASSWORD=x AWS_SECRET_ACCESS_KEY=a/b+c= app", "PGPASSWORD=*** AWS_SECRET_ACCESS_KEY=*** app"},
      {"app --api-key x --token y -n 2", "app --api-key *** --token *** -n 2"},
      {"app --hfToken=x -password y --db-pass z", "app --hfToken=*** -password *** --db-pass ***"},
      {"app +wandb.api_key=x lr=0.1", "app +wandb.api_key=*** lr=0.1"},
      {"env PASSWORD=it's app", "env PASSWORD=*** app"},
      {"srun --export=ALL,HF_TOKEN=x app", "srun --export=ALL,HF_TOKEN=*** app"},
      {R"(app --password "a b" --secret='c d' e)", "app --password *** --secret=*** e"},
      {R"(app.exe "--password=a b" c)", R"(app.exe "--password=***" c)"},
      {R"(sh -c "TOKEN=x app -n 2")", R"(sh -c "TOKEN=*** app -n 2")"},
      {"app postgres://me:p@ss@db:5432/a s3://id:a/b@c", "app postgres://me:***@db:5432/a s3://id:***@c"},
      {"app https://x@example.org/a?sig=y b", "app https://***@example.org/a?sig=*** b"},
      {"app -H Authorization: Bearer x -v", "app -H Authorization: *** *** -v"},
      {R"(app {"api_key": "x", "n": 2})", R"(app {"api_key": "***", "n": 2})"},
      {"app hf_" + std::string(34, 'a') + " b", "app *** b"},
      {"app --token \xff\xfe \xff", "app --token *** \xff"},
  };
  for (const auto& [line, masked] : cases) {
    EXPECT_EQ(mask_secrets(line), masked);
    EXPECT_EQ(mask_secrets(masked), masked);
  }
}

TEST(Secrets, WhatOnlyLooksAlikeIsKept) {
  for (const char* line :
       {"", "app --max-tokens 512 --tokenizer gpt2 --num-key-value-heads 8 --eos-token-id=2",
        "app --use-token --bypass 1 --compat 2 --author me", "app http://host:8080/a@b ssh://git@host/a",
        "ncu -k sort_by_key --kernel-id ::sort_by_key:2 --pm-sampling-max-passes 5 ./app", "app --token"}) {
    EXPECT_EQ(mask_secrets(line), line);
  }
}

TEST(Secrets, WordsTellWhereOneEnds) {
  const auto masked = [](const std::vector<std::string>& words) { return mask_secrets_in_words(words); };
  EXPECT_EQ(masked({"env", "PASSWORD=a b", "app", "--key", "c d", "--token=e f", "g h"}),
            "env PASSWORD=*** app --key *** --token=*** g h");
  EXPECT_EQ(masked({"bash", "-lc", "TOKEN=x app -n 2"}), "bash -lc TOKEN=*** app -n 2");
}

}  // namespace
}  // namespace profdb::gpu
