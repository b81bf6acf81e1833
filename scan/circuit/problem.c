#include "problem.h"

#include <string.h>

enum { PIPELINE, NET_COUNT, INPUT_COUNT, OUTPUT_COUNT, DEPTH, WORDS, BATCHES }; // The sizes.

// One for each word of each node, without the copies that balancing adds.
static uint64_t evaluations_of(const Workload *work)
{
    const uint64_t nodes = (uint64_t)(work->netlist->net_count - work->netlist->input_count);
    return nodes * work->words * work->batches;
}

// Kernels must write every node's words. The circuit's description may cross to the host and back,
// for a design that prepares its tables there; the patterns may not.
static LabAllowance allowance_of(const Workload *work)
{
    const Netlist *given = work->given;
    const uint64_t description_bytes =
        (uint64_t)given->net_count * sizeof(Node) + (uint64_t)given->output_count * sizeof(int);
    const uint64_t table_bytes = (uint64_t)given->net_count * MAX_ROWS * sizeof(Word);
    return (LabAllowance){description_bytes, description_bytes + table_bytes, 0,
                          evaluations_of(work) * sizeof(Word)};
}

static LabBuffer words_of(const char *name, LabRole role, const Workload *work, int rows)
{
    // A circuit may have no inputs, and its pointer to them is still a real one.
    return (LabBuffer){name,      role,
                       LAB_WORD,  .count = (size_t)rows * work->words,
                       .room = 1, .shown_columns = (size_t)work->words};
}

static LabBuffer description(const char *name, LabMemory memory, size_t bytes)
{
    return (LabBuffer){name,           LAB_GIVEN,        LAB_BYTE,
                       .count = bytes, .memory = memory, .host_may_read = true};
}

static LabPlan plan(const LabCase *test)
{
    const Workload work = circuit_workload(test);
    const Netlist *given = work.given;
    const bool pipeline = lab_case_is(test, "part", "pipeline");
    LabPlan plan = {
        .function = pipeline ? "simulate_pipeline" : "simulate_levels",
        .sizes = {pipeline, given->net_count, given->input_count, given->output_count, given->depth,
                  work.words, work.batches},
        .buffers[LEVEL_START] =
            description("level_start", LAB_ON_HOST, (given->depth + 2) * sizeof(int)),
        .buffers[NODES] = description("nodes", LAB_ON_DEVICE, given->net_count * sizeof(Node)),
        .buffers[OUTPUT_NETS] =
            description("output_nets", LAB_ON_DEVICE, given->output_count * sizeof(int)),
        .buffers[VALUES] = words_of("values", LAB_IN_OUT, &work, given->net_count),
        .allowance = allowance_of(&work),
        .least_bytes = evaluations_of(&work) * sizeof(Word), // The results: no input need be used.
        .operations = evaluations_of(&work),
    };
    if (pipeline) {
        plan.buffers[INPUTS] =
            words_of("inputs", LAB_INPUT, &work, work.batches * given->input_count);
        plan.buffers[OUTPUTS] =
            words_of("outputs", LAB_OUTPUT, &work, work.batches * given->output_count);
        plan.buffers[BUFFER_A] = words_of("buffer_a", LAB_SCRATCH, &work, given->net_count);
        plan.buffers[BUFFER_B] = words_of("buffer_b", LAB_SCRATCH, &work, given->net_count);
        plan.least_bytes = lab_buffer_bytes(&plan.buffers[OUTPUTS]);
    }
    return plan;
}

static void make_inputs(const LabData *data)
{
    const Workload work = circuit_workload(data->test);
    const Netlist *given = work.given;
    const LabBuffer *buffers = data->plan.buffers;
    memcpy(data->before[LEVEL_START], given->level_start, buffers[LEVEL_START].count);
    memcpy(data->before[NODES], given->nodes, buffers[NODES].count);
    for (int i = 0; i < given->output_count; i++)
        ((int *)data->before[OUTPUT_NETS])[i] = given->outputs[i].net;

    Word *inputs = data->before[INPUTS];
    memset(inputs, LAB_POISON_WORD_BYTE, lab_buffer_bytes(&buffers[INPUTS])); // Part 1's nodes.
    for (int batch = 0; batch < work.batches; batch++)
        circuit_make_inputs(&work, batch, &inputs[batch * given->input_count * work.words]);
}

static void judge(const LabData *data, LabVerdict *verdict)
{
    const Workload work = circuit_workload(data->test);
    if (data->plan.sizes[PIPELINE])
        circuit_judge_pipeline(&work, data->after[OUTPUTS], verdict);
    else
        circuit_judge_levels(&work, data->after[VALUES], verdict);
}

void lab_call(LabCall *call)
{
    const int *sizes = call->sizes;
    void **buffers = call->buffers;
    const Circuit circuit = {sizes[NET_COUNT],    sizes[INPUT_COUNT],   sizes[OUTPUT_COUNT],
                             sizes[DEPTH],        buffers[LEVEL_START], buffers[NODES],
                             buffers[OUTPUT_NETS]};
    if (sizes[PIPELINE])
        simulate_pipeline(circuit, sizes[WORDS], sizes[BATCHES], buffers[INPUTS], buffers[OUTPUTS],
                          buffers[BUFFER_A], buffers[BUFFER_B]);
    else
        simulate_levels(circuit, sizes[WORDS], buffers[VALUES]);
}

const LabProblem lab_problem = {
    .summary = "Simulates a logic circuit with your kernels, checks the result, and times it.",
    .options = circuit_options,
    .refuse = circuit_refusal,
    .plan = plan,
    .make_inputs = make_inputs,
    .judge = judge,
    .judge_method = circuit_judge_method,
    .instruction_budget = 400000000,
};
