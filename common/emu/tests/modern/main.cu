// Needs sm_90.
//
// Runs one case of tensor cores, asynchronous copies or clusters, by name. They are marked as those
// of
// ../device/main.cu are. Each kernel is a template that is right or wrong by its argument, so that
// a fault and its clean twin differ in the fault alone.
#include "clusters.cu"
#include "copies.cu"
#include "fences.cu"
#include "matrices.cu"
#include "mbarriers.cu"

int main(int argc, char **argv)
{
    return run_named_case(argc, argv);
}
