#include "rules/python/serve.h"

#include <fcntl.h>
#include <sys/prctl.h>

#include <csignal>
#include <optional>

#include "profdb/version.h"
#include "rules/encoding.h"
#include "rules/python/channel.h"

namespace profdb::rules {

void serve(const std::filesystem::path& database, const Interpreter& interpreter) {
  // A rule that hangs must not outlive profdb, and a program that it starts must not keep the socket open.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::fcntl(kWorkerSocket, F_SETFD, FD_CLOEXEC);
  // A copy, so that the socket closes only when the interpreter has finished its exit.
  Channel channel(::fcntl(kWorkerSocket, F_DUPFD_CLOEXEC, 0));

  std::shared_ptr<db::ObjectStore> store;
  if (!database.empty())
    store = std::make_shared<db::ObjectStore>(std::make_shared<db::Connection>(database, db::OpenMode::Read));
  std::optional<Workbench> workbench;
  const auto apply = [&](const Request& request) {
    if (request.fresh_modules) interpreter.forget_modules();
    // One transaction for all of a rule's reads saves taking a file lock for each.
    const db::Transaction snapshot(store->db(), db::Transaction::Kind::Snapshot);
    if (request.fresh_action) workbench.emplace(*store, request.action);
    for (const std::string& handover : request.handovers) workbench->adopt(handover);
    return workbench->apply(request.rule, std::filesystem::path(request.file).parent_path(),
                            [&](const auto& context) { return interpreter.apply(request.file, context); });
  };

  channel.send(version());
  for (auto message = channel.receive(); message && !message->empty(); message = channel.receive()) {
    const auto request = decode<Request>(*message);
    channel.send(request.task == Request::Task::Describe ? encode(interpreter.describe(request.file))
                                                         : encode(apply(request)));
  }
}

}  // namespace profdb::rules
