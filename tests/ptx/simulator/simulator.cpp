#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "../machine.hpp"
#include "decoded.hpp"
#include "ptx/parser.hpp"

namespace warpfit::ptx::testing {
namespace {

/// All state spaces lie in one array, which an address's low 32 bits index.
constexpr std::uint64_t first_address = std::uint64_t{1} << 40;
constexpr std::size_t stack_bytes = 1024;
constexpr std::size_t most_steps_in_a_launch = 100'000'000;

struct Frame {
    const Routine* routine = nullptr;
    std::uint64_t address = 0;
    /// What was never assigned is not zero, so that a variant cannot pass by relying on that.
    std::vector<std::uint64_t> registers =
        std::vector<std::uint64_t>(routine->registers, 0xdead0001);
    std::size_t next = 0;
};

struct Thread {
    std::array<std::uint32_t, 12> ids{};
    std::vector<Frame> frames;
};

Extent position_in(const Extent& extent, std::uint32_t index) {
    return {index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]};
}

class Simulator : public Machine {
public:
    std::uint64_t allocate(std::size_t words) override {
        const std::size_t start = memory_.size();
        memory_.resize(start + (4 * words + 255) / 256 * 256);
        return first_address + start;
    }

    void write(std::uint64_t address, const Words& words) override {
        std::memcpy(bytes_at(address, 4 * words.size()), words.data(), 4 * words.size());
    }

    Words read(std::uint64_t address, std::size_t count) override {
        Words words(count);
        std::memcpy(words.data(), bytes_at(address, 4 * count), 4 * count);
        return words;
    }

    std::size_t load(const std::string& ptx) override {
        modules_.push_back(decode(parse_module(ptx, "simulated"),
                                  [&](std::size_t bytes) { return allocate(bytes / 4 + 1); }));
        return modules_.size() - 1;
    }

    std::uint64_t variable(std::size_t module, const std::string& name) override {
        return modules_[module].variables.at(name);
    }

    void launch(std::size_t module, const std::string& symbol, const Extent& grid,
                const Extent& block, const void** parameters) override {
        if (!is_valid_grid(grid) || !is_valid_block(block)) {
            throw std::runtime_error("the launch is not valid");
        }
        module_ = &modules_[module];
        uses_.assign(memory_.size() / 4, 0);
        steps_ = 0;
        const Routine& kernel = module_->routines.at(symbol);
        for (std::uint32_t index = 0; index < volume(grid); ++index) {
            std::vector<Thread> threads(volume(block));
            for (std::uint32_t i = 0; i < threads.size(); ++i) {
                const std::array<Extent, 4> ids{position_in(block, i), block,
                                                position_in(grid, index), grid};
                std::memcpy(threads[i].ids.data(), ids.data(), sizeof ids);
                const Frame& frame =
                    threads[i].frames.emplace_back(&kernel, stacks_ + i * stack_bytes);
                for (std::size_t j = 0; j < kernel.parameters.size(); ++j) {
                    const Place& place = kernel.parameters[j];
                    std::memcpy(bytes_at(frame.address + place.value, place.bytes), parameters[j],
                                place.bytes);
                }
            }
            // In each round, every thread runs to its next barrier or its end.
            while (!threads.empty()) {
                for (Thread& thread : threads) {
                    while (!thread.frames.empty() && step(thread)) {
                    }
                }
                std::erase_if(threads, [](const Thread& thread) { return thread.frames.empty(); });
            }
        }
    }

private:
    enum Use : std::uint8_t { stored = 1, cached = 2 };

    char* bytes_at(std::uint64_t address, std::size_t bytes) {
        const std::uint64_t offset = address & UINT32_MAX;
        if (offset < 256 || offset + bytes > memory_.size() ||
            (address != offset && address != first_address + offset)) {
            throw std::runtime_error("an access is out of bounds");
        }
        return memory_.data() + offset;
    }

    void note(std::uint64_t address, Use use) {
        std::uint8_t& uses = uses_[(address & UINT32_MAX) / 4];
        uses |= use;
        if (uses == (stored | cached)) {
            throw std::runtime_error("a word is stored to, and loaded with ld.global.nc");
        }
    }

    std::uint64_t load_from(std::uint64_t address, const Step& step) {
        std::uint64_t value = 0;
        std::memcpy(&value, bytes_at(address, step.bits / 8), step.bits / 8);
        if (step.non_coherent) {
            note(address, cached);
        }
        return extend(value, step.bits, step.is_signed);
    }

    void store_to(std::uint64_t address, const Step& step, std::uint64_t value) {
        std::memcpy(bytes_at(address, step.bits / 8), &value, step.bits / 8);
        note(address, stored);
    }

    static std::uint64_t value_of(const Place& place, const Thread& thread, const Frame& frame) {
        std::uint64_t value = place.value;
        if (place.kind == Place::reg) {
            value = frame.registers.data()[value];
        } else if (place.kind == Place::in_frame) {
            value += frame.address;
        } else if (place.kind == Place::id) {
            value = thread.ids[value];
        }
        return (value ^ (place.negated ? 1 : 0)) + place.offset;
    }

    void pass(const Place& from, const Thread& thread, const Frame& source, const Place& to,
              Frame& target) {
        const std::uint64_t value = value_of(from, thread, source);
        if (to.kind == Place::reg) {
            target.registers[to.value] = value;
        } else {
            std::memcpy(bytes_at(target.address + to.value, to.bytes), bytes_at(value, to.bytes),
                        to.bytes);
        }
    }

    void call(Thread& thread, const Step& step) {
        const Frame& caller = thread.frames.back();
        Frame callee{&module_->routines.at(step.callee),
                     caller.address + caller.routine->frame_bytes};
        if (callee.address + callee.routine->frame_bytes > thread.frames[0].address + stack_bytes) {
            throw std::runtime_error("the simulator's stack is too small");
        }
        for (std::size_t i = 0; i < step.sources.size(); ++i) {
            pass(step.sources[i], thread, caller, callee.routine->parameters.at(i), callee);
        }
        thread.frames.push_back(std::move(callee));
    }

    void leave(Thread& thread) {
        const Frame callee = std::move(thread.frames.back());
        thread.frames.pop_back();
        for (std::size_t i = 0; i < callee.routine->results.size(); ++i) {
            Frame& caller = thread.frames.back();
            const Step& call = caller.routine->steps[caller.next - 1];
            pass(callee.routine->results[i], thread, callee, call.results.at(i), caller);
        }
    }

    /// `mov` also packs and unpacks vectors.
    static void assign(Frame& frame, const Step& step, std::uint64_t* in) {
        const int sources = static_cast<int>(step.sources.size());
        for (int i = sources - 1; step.op == Op::mov && i > 0; --i) {
            const int part = step.bits / sources;
            in[i - 1] = in[i] << part | extend(in[i - 1], part, false);
        }
        const int bits = step.op == Op::setp ? 1 : step.bits * (step.wide ? 2 : 1);
        const int part = bits / static_cast<int>(step.results.size());
        const std::uint64_t result = compute(step, step.op, in);
        for (std::size_t i = 0; i < step.results.size(); ++i) {
            frame.registers[step.results[i].value] =
                extend(result >> (i * part), part, step.op == Op::cvt && step.is_signed);
        }
    }

    /// Returns false at a barrier.
    bool step(Thread& thread) {
        if (++steps_ > most_steps_in_a_launch) {
            throw std::runtime_error("the kernel does not end");
        }
        Frame& frame = thread.frames.back();
        const Step& step = frame.routine->steps[frame.next++];
        if ((value_of(step.guard, thread, frame) & 1) == 0) {
            return true;
        }
        std::uint64_t in[5] = {};
        for (std::size_t i = 0, count = std::min<std::size_t>(step.sources.size(), 5); i < count;
             ++i) {
            in[i] = value_of(step.sources.data()[i], thread, frame);
        }
        if (step.op < Op::ld) {
            assign(frame, step, in);
        } else if (step.op == Op::ld) {
            for (std::size_t i = 0; i < step.results.size(); ++i) {
                frame.registers[step.results[i].value] = load_from(in[0] + i * step.bits / 8, step);
            }
        } else if (step.op == Op::st) {
            for (std::size_t i = 0; i + 1 < step.sources.size(); ++i) {
                store_to(in[0] + i * step.bits / 8, step, in[i + 1]);
            }
        } else if (step.op == Op::atom) {
            const std::uint64_t operands[3] = {load_from(in[0], step), in[1]};
            frame.registers[step.results[0].value] = operands[0];
            store_to(in[0], step, compute(step, step.inner, operands));
        } else if (step.op == Op::bra) {
            frame.next = step.targets.at(static_cast<std::uint32_t>(in[0]));
        } else if (step.op == Op::call) {
            call(thread, step);
        } else if (step.op == Op::ret) {
            leave(thread);
        } else if (step.op == Op::exit) {
            thread.frames.clear();
        }
        return step.op != Op::barrier;
    }

    std::vector<char> memory_ = std::vector<char>(256);
    std::uint64_t stacks_ = Simulator::allocate(1024 * stack_bytes / 4);
    std::vector<std::uint8_t> uses_;  ///< Of each word, during a launch.
    std::vector<DecodedModule> modules_;
    const DecodedModule* module_ = nullptr;
    std::size_t steps_ = 0;
};

}  // namespace

std::unique_ptr<Machine> simulator() { return std::make_unique<Simulator>(); }

}  // namespace warpfit::ptx::testing
