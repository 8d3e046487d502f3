#include "store/versions.hpp"

#include "store/deletion.hpp"
#include "stored_kernel.hpp"

namespace warpfit {
namespace {

using Versions = StoredKernel;

std::vector<ChangeKind> change_kinds(Store& store, const std::string& name) {
    std::vector<ChangeKind> kinds;
    for (const VersionChange& change : version_changes(store, name)) {
        kinds.push_back(change.kind);
    }
    return kinds;
}

TEST_F(Versions, ADraftIsCurrentOnlyOnceItIsRegistered) {
    const Spec edited = fill_spec("fill", "2");
    const Label label{"tuner", "laptop", "abc", "a note"};
    store.put_draft(edited, label);
    store.put_draft(edited);
    EXPECT_EQ(store.kernel("fill").hash, spec.hash);
    EXPECT_EQ(store.kernel_entry("fill").draft_count, 1);
    EXPECT_EQ(version_changes(store, "fill").front().label, label);
    store.put_kernel(edited);
    EXPECT_EQ(store.kernel("fill").hash, edited.hash);
    EXPECT_EQ(store.kernel_entry("fill").draft_count, 0);
    EXPECT_THAT(change_kinds(store, "fill"),
                ::testing::ElementsAre(ChangeKind::registered, ChangeKind::drafted,
                                       ChangeKind::registered));
}

TEST_F(Versions, ADraftOfAServedVersionLeavesItsSpecAlone) {
    Spec wider = spec;
    wider.files.text += ' ';
    store.put_draft(wider);
    EXPECT_EQ(store.kernel("fill").files.text, spec.files.text);
    EXPECT_TRUE(has_been_served(store, spec.hash));
}

TEST_F(Versions, ASweepOfTheRegisteredSpecPromotesNoDraft) {
    const Spec first = fill_spec("new", "2");
    store.put_draft(first);
    store.put_kernel(first, 0);
    EXPECT_TRUE(store.kernel_entry("new").draft);
    EXPECT_FALSE(has_been_served(store, first.hash));
}

TEST_F(Versions, ADraftsResultsRaiseTheRevision) {
    const Spec edited = fill_spec("fill", "2");
    store.put_draft(edited);
    const std::int64_t before = store.revision("fill");
    key.kernel_hash = edited.hash;
    store.conclude(store.open_series(key).id, {timed(8, 1, 5)}, {timed(8, 1, 5).config});
    EXPECT_GT(store.revision("fill"), before);
}

TEST_F(Versions, AShortHashPicksOneVersionOrIsRefused) {
    store.put_imported_kernel("fill", "zz1");
    store.put_imported_kernel("fill", "zz2");
    EXPECT_EQ(find_version(store, "fill", "ZZ1").hash, "zz1");
    EXPECT_EQ(spec_of_version(store, "fill", spec.hash.substr(0, 4)).hash, spec.hash);
    EXPECT_THAT([&] { find_version(store, "fill", "zz"); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("more of the hash")));
    EXPECT_THROW(find_version(store, "fill", "zz3"), NotFound);
    EXPECT_THROW(spec_of_version(store, "fill", "zz1"), NotFound);
}

TEST_F(Versions, OneVersionIsDeletedUnlessOthersAreServedIt) {
    const Spec edited = fill_spec("fill", "2");
    store.put_draft(edited);
    EXPECT_EQ(delete_kernel(store, "fill", {.only_old_versions = true}).kept.size(), 1);
    EXPECT_THROW(delete_kernel(store, "fill", {.version = spec.hash}), InputError);
    delete_kernel(store, "fill", {.version = edited.hash.substr(0, 8)});
    EXPECT_THAT(store.kernel_versions("fill"), ::testing::ElementsAre(spec.hash));
    delete_kernel(store, "fill", {.version = spec.hash, .label = {.user = "tuner"}});
    EXPECT_TRUE(store.kernels().empty());
    EXPECT_EQ(version_changes(store, "fill").front().label.user, "tuner");
}

TEST_F(Versions, DeletingTheLatestOfOnlyDraftsLeavesTheOneBefore) {
    const Spec first = fill_spec("new", "2");
    const Spec second = fill_spec("new", "3");
    store.put_draft(first);
    store.put_draft(second);
    delete_kernel(store, "new", {.version = second.hash});
    EXPECT_EQ(store.kernel_entry("new").hash, first.hash);
    EXPECT_TRUE(store.kernel_entry("new").draft);
}

}  // namespace
}  // namespace warpfit
