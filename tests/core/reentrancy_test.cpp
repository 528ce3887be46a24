// Tests that the host's callbacks may call Mote, and that parallel work keeps to the thread limits.
#include <atomic>
#include <mote/threads.hpp>
#include <thread>

#include "base/log.hpp"
#include "base/recent_cache.hpp"
#include "base/workers.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::ElementsAre;

TEST(Callbacks, ReadFileMayCreateSystemsOnAnyThread) {
    const auto create = [] {
        return System(parse_effect("emitter = [{ count = 3, sprite.texture = 'mote:disc' }]")).alive();
    };
    std::size_t alive = 0;
    Effect effect = parse_effect("emitter = [{ count = 1, shape = { type = 'mesh', file = 'm.obj' } }]");
    effect.origin.read_file = std::make_shared<const ReadFile>([&](const std::string& /*name*/) {
        alive += create();
        std::thread([&] { alive += create(); }).join();
        return "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    });
    EXPECT_EQ(System(effect).alive(), 1);
    EXPECT_EQ(alive, 6);
}

TEST(Callbacks, TheLogMayCauseMessagesAndRemoveItself) {
    std::vector<std::string> heard;
    set_log([&](const std::string& message) {
        log_message("an echo");
        if (message == "first") {
            std::thread([] { log_message("second"); }).join();
        } else {
            set_log({});
        }
        heard.push_back(message);
    });
    log_message("first");
    log_message("third");
    EXPECT_THAT(heard, ElementsAre("first", "second"));
}

TEST(Callbacks, TheLogHearsEveryThreadOneAtATimeAndSurvivesAThrow) {
    set_log([](const std::string& message) { throw Error(message); });
    EXPECT_EQ(error_message([] { log_message("thrown"); }), "thrown");
    std::atomic<int> inside = 0;
    int heard = 0;
    set_log([&](const std::string& /*message*/) {
        EXPECT_EQ(++inside, 1);
        std::this_thread::yield();
        ++heard;
        --inside;
    });
    std::array<std::thread, 4> threads;
    for (std::thread& thread : threads) {
        thread = std::thread([] {
            for (int i = 0; i < 50; ++i) {
                log_message("hello");
            }
        });
    }
    std::ranges::for_each(threads, &std::thread::join);
    set_log({});
    EXPECT_EQ(heard, 200);
}

TEST(ThreadLimit, OfOneKeepsALoopOnTheCallersThread) {
    const auto tasks_run_elsewhere = [caller = std::this_thread::get_id()] {
        std::atomic<int> count = 0;
        parallel_for(20, [&](std::size_t /*task*/) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            count += std::this_thread::get_id() != caller ? 1 : 0;
        });
        return count.load();
    };
    set_thread_limit(1);
    EXPECT_EQ(tasks_run_elsewhere(), 0);
    set_thread_limit(0);
    const ScopedThreadLimit limit(1);
    EXPECT_EQ(tasks_run_elsewhere(), 0);
    EXPECT_THAT(input_error([] { set_thread_limit(-1); }), HasSubstr("cannot be -1"));
}

TEST(RecentCache, HoldsTheMostRecentValuesThatFitItsBudget) {
    RecentCache<int, int> cache(100);
    const auto held = std::make_shared<const int>(0);
    cache.insert(0, held, 500);
    cache.insert(1, std::make_shared<const int>(1), 40);
    cache.insert(2, std::make_shared<const int>(2), 40);
    EXPECT_FALSE(cache.find(1).in_use);
    cache.insert(3, std::make_shared<const int>(3), 40);
    EXPECT_TRUE(cache.find(0).in_use);
    EXPECT_NE(cache.find(1).value, nullptr);
    EXPECT_EQ(cache.find(2).value, nullptr);
    EXPECT_NE(cache.find(3).value, nullptr);
}

}  // namespace
}  // namespace mote::test
