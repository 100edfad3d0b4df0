// Written by tests/defaults.py, which gives the method.
#pragma once

#include <array>

namespace face::methods::defaults {

// From a shifted cosine to a log-likelihood ratio.
inline constexpr double slope = 41.9;
inline constexpr double intercept = -14.1;

// What is added to the cosine, by how far each of the two faces is turned: 0, 45 or 90 degrees.
inline constexpr std::array shifts = {
    0.000, 0.020, 0.045, 0.020, -0.006, -0.013, 0.045, -0.013, -0.113,
};

// A false-match rate, and the shifted cosine that keeps it.
inline constexpr auto thresholds = std::to_array<std::array<double, 2>>({
    {0.5, 0.190},
    {0.1, 0.277},
    {0.01, 0.361},
    {0.001, 0.422},
    {0.0001, 0.489},
    {1e-05, 0.549},
    {1e-06, 0.579},
    {1e-07, 0.605},
    {1e-08, 0.628},
    {1e-09, 0.649},
    {1e-10, 0.668},
    {1e-11, 0.685},
    {1e-12, 0.701},
});

}  // namespace face::methods::defaults
