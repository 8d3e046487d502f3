#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "core/device.hpp"
#include "core/trial.hpp"
#include "core/variant.hpp"
#include "spec/spec.hpp"
#include "store/label.hpp"

namespace warpfit {

class Database;

/// The disk or the quota is full. Nothing that was stored is lost.
class StoreFull : public Failure {
public:
    using Failure::Failure;
};

/// Another process has kept the store locked for a minute.
class StoreBusy : public Failure {
public:
    using Failure::Failure;
};

/// The store's file, folder or file system may not be written.
class StoreReadOnly : public Failure {
public:
    using Failure::Failure;
};

/// A set of comparable trials, and what was concluded from them.
struct Series {
    std::int64_t id = 0;
    SeriesKey key;
    std::optional<Verdict> verdict;  ///< The latest; none before a sweep has finished.
    std::int64_t concluded_at = 0;   ///< Unix seconds.
    std::int64_t trial_count = 0;
    std::string imported_from;  ///< The file of another tool, if that is where it came from.
    /// The driver and compiler with which the latest verdict's winner was measured.
    std::string driver_version;
    std::string compiler_version;
};

/// A verdict with what was known when it was reached.
struct PastVerdict {
    Verdict verdict;
    std::int64_t concluded_at = 0;
    std::optional<double> winner_us;
    std::optional<double> baseline_us;
    std::string driver_version;
    std::string compiler_version;
    Label label;  ///< Of its sweep.
};

/// A kernel's name and current version.
struct KernelEntry {
    std::string name;
    std::string hash;
    bool has_spec = true;  ///< False if all it has are imported results.
    std::int64_t registered_at = 0;
    std::int64_t version_count = 0;
    std::int64_t trial_count = 0;  ///< Of the current version.
    /// No version is served yet, and the latest draft stands in as the current one.
    bool draft = false;
    std::int64_t draft_count = 0;
};

/// The SQLite database. One thread uses a Store at a time; any number of them, in any number of
/// processes, may share the file. A write that has returned survives the death of the process.
///
/// Its members cover kernels, devices, series, trials and variants. Pins, the queue and the other
/// topics each have a header in this module, with functions that take a Store.
class Store {
public:
    /// Opens, creates or migrates the database. One that cannot be written is opened to read, and
    /// each write then throws the reason. Throws Failure.
    explicit Store(const std::filesystem::path& file);
    /// Opens another store as a source of results. It is never created, and one of an older release
    /// is read through a migrated copy. Throws InputError if there is no store, else Failure.
    static Store open_as_found(const std::filesystem::path& file);
    Store(Store&&) noexcept;
    ~Store();

    /// `warpfit.db` in the data folder.
    static std::filesystem::path default_file();
    const std::filesystem::path& file() const;
    /// Throws what a write would, if the store could be opened only to read.
    void require_writable() const;

    /// Makes this spec the current version of its name. Earlier versions keep their trials.
    ///
    /// A sweep puts its spec long after it was asked for, and gives the request_time() of that
    /// moment. If a version has been asked for since, that one stays current, and this one is a
    /// draft. So it is with a time of 0.
    void put_kernel(const Spec& spec, std::optional<std::int64_t> asked_at_us = std::nullopt,
                    const Label& label = {});
    /// Adds this spec as a version that is not served. One that has been served is left as it is.
    void put_draft(const Spec& spec, const Label& label = {});
    /// The time in microseconds, but later than the request for the name's current version even if
    /// the clock was set back.
    std::int64_t request_time(const std::string& name);
    /// Adds a version that has no spec, for imported results. It becomes the current one unless
    /// the current one has a spec.
    void put_imported_kernel(const std::string& name, const std::string& hash);
    /// The current version. Throws NotFound, suggesting the nearest name, also if it has no spec.
    Spec kernel(const std::string& name);
    /// Any version; nothing if it is unknown or has no spec.
    std::optional<Spec> kernel_version(const std::string& name, const std::string& hash);
    /// The same, unparsed.
    std::optional<SpecFiles> kernel_files(const std::string& name, const std::string& hash);
    /// The hashes of all versions of a name, the current one first; empty for an unknown name.
    std::vector<std::string> kernel_versions(const std::string& name);
    /// Throws NotFound, suggesting the nearest name.
    KernelEntry kernel_entry(const std::string& name);
    /// In order of name, starting after `after`. A negative limit is none.
    std::vector<KernelEntry> kernels(const std::string& after = "", std::int64_t limit = -1);

    /// A number that grows, whichever process writes, when the kernel's plans may have changed: a
    /// new spec, verdict, variant or device, or a replaced trial in a series that has a verdict.
    /// Trials that a sweep adds count when it concludes. One index lookup; 0 for an unknown name.
    std::int64_t revision(const std::string& name);
    /// Raises the revision of every name that has this version.
    void raise_revision(const std::string& kernel_hash);

    void put_device(const DeviceInfo& device);
    std::optional<DeviceInfo> device(const std::string& key);
    /// One of each class that has been put, in order of key.
    std::vector<DeviceInfo> devices();

    /// Finds or creates a series. `imported_from` is recorded unless it is empty.
    Series open_series(const SeriesKey& key, const std::string& imported_from = "");
    std::optional<Series> find_series(const SeriesKey& key);
    std::optional<Series> series(std::int64_t id);
    /// All series of a kernel version, on any device, the most recently concluded first.
    std::vector<Series> series_of(const std::string& kernel_hash);

    /// Adds a trial, or replaces the one with its config, which keeps its place in the order.
    /// Put the kernel first: its spec says which of the config's values are defines.
    void put_trial(std::int64_t series, const Trial& trial);
    /// The same for many, in one transaction.
    void put_trials(std::int64_t series, const std::vector<Trial>& trials);
    /// In the order of their first trying.
    std::vector<Trial> trials(std::int64_t series);
    /// The same one at a time, in little memory. It holds no lock while `visit` runs.
    void for_each_trial(std::int64_t series, const std::function<void(Trial&)>& visit);
    std::optional<Trial> trial(std::int64_t series, const Config& config);
    /// Those of the latest verdict, fastest first.
    std::vector<Trial> finalists(std::int64_t series);
    /// The `ok` trials, fastest first. Reads no others.
    std::vector<Trial> fastest_trials(std::int64_t series, std::int64_t limit);
    /// For each set of defines its fastest `ok` trial, else its fastest `pruned` one; the fastest
    /// sets first. Reads no others.
    std::vector<Trial> fastest_for_each_defines(std::int64_t series, std::int64_t limit = -1);

    /// In one transaction: clears `finalist` and `tied` throughout the series, puts these trials,
    /// and adds the verdict to the series' history.
    void conclude(std::int64_t series, const std::vector<Trial>& trials, const Verdict& verdict,
                  const Label& label = {});
    /// Adds to the notes of the series' verdict.
    void add_note(std::int64_t series, const std::string& note);
    /// The latest first.
    std::vector<PastVerdict> verdict_history(std::int64_t series);

    /// Keeps a compiled variant for clients, under its hash.
    void put_variant(const std::string& kernel_hash, const Variant& variant);
    std::optional<Variant> variant(const std::string& hash);
    bool has_variant(const std::string& hash);

    /// For the files of this module.
    Database& database() { return *database_; }

private:
    Store();
    void open_to_write(const std::filesystem::path& file);
    void open_to_read(const std::filesystem::path& file, const std::exception_ptr& refusal);

    std::unique_ptr<Database> database_;
};

/// Makes the writes of its lifetime one step: all of them at commit(), else none. With `read`, its
/// reads all see one moment, and it holds up writers only on a network file system. They nest, but
/// not a write in a read.
class Transaction {
public:
    enum Kind { read, write };

    explicit Transaction(Store& store, Kind kind = write);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    void commit();

private:
    Database& database_;
    bool nested_;
    bool committed_ = false;
};

}  // namespace warpfit
