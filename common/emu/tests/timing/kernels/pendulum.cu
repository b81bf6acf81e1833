// Swings many pendulums from rest by Runge-Kutta steps: long chains of dependent sines.
#include "corpus.h"

enum { PENDULUMS = 16000, STEPS = 50 };
#define STEP_SECONDS 0.02

template <bool INTRINSIC, class Real> static __device__ Real pull(Real angle)
{
    return INTRINSIC ? -__sinf((float)angle) : -sin(angle);
}

template <class Real, bool INTRINSIC>
static __device__ void swing(const float *angles, int steps, float *out)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= PENDULUMS)
        return;
    const Real whole = STEP_SECONDS, half = whole / 2, sixth = whole / 6;
    Real angle = angles[i], speed = 0;
    for (int step = 0; step < steps; step++) {
        const Real pull_1 = pull<INTRINSIC>(angle), speed_2 = speed + half * pull_1;
        const Real pull_2 = pull<INTRINSIC>(angle + half * speed), speed_3 = speed + half * pull_2;
        const Real pull_3 = pull<INTRINSIC>(angle + half * speed_2),
                   speed_4 = speed + whole * pull_3;
        const Real pull_4 = pull<INTRINSIC>(angle + whole * speed_3);
        angle += sixth * (speed + 2 * (speed_2 + speed_3) + speed_4);
        speed += sixth * (pull_1 + 2 * (pull_2 + pull_3) + pull_4);
    }
    out[i] = (float)angle;
}

__global__ void pendulum_double_blocks_of_1024(const float *angles, int steps, float *out)
{
    swing<double, false>(angles, steps, out);
}

__global__ void pendulum_double(const float *angles, int steps, float *out)
{
    swing<double, false>(angles, steps, out);
}

__global__ void pendulum_float_blocks_of_8(const float *angles, int steps, float *out)
{
    swing<float, false>(angles, steps, out);
}

__global__ void pendulum_intrinsic(const float *angles, int steps, float *out)
{
    swing<float, true>(angles, steps, out);
}

int main(void)
{
    const float *d_angles = random_reals(PENDULUMS, -2.5f, 2.5f);
    Output<float> out = output<float>(PENDULUMS, 1e-4);
    pendulum_double_blocks_of_1024<<<blocks_for(PENDULUMS, 1024), 1024>>>(d_angles, STEPS, out.d);
    AGREE(out);
    pendulum_double<<<PENDULUMS / 128, 128>>>(d_angles, STEPS, out.d);
    AGREE(out);
    pendulum_float_blocks_of_8<<<PENDULUMS / 8, 8>>>(d_angles, STEPS, out.d);
    AGREE(out);
    pendulum_intrinsic<<<PENDULUMS / 128, 128>>>(d_angles, STEPS, out.d);
    AGREE(out);
    return finish();
}
