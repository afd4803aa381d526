// Package sampler draws from a tempered distribution by sequential Monte Carlo.
//
// Given a [Prior] π and an [Energy] E, the target at inverse temperature λ is
//
//	ρ_λ(θ) = π(θ)·exp(−λ·E(θ)) / Z_λ.
//
// With E a negative log likelihood and λ = 1 this is Bayes's posterior, and
// with E an empirical risk it is the Gibbs posterior. E need not be smooth.
//
// A cloud of particles starts as draws from the prior and climbs a ladder of
// rising λ. At each rung the particles are reweighted, resampled if few of them
// carry the weight, and moved by Metropolis steps. The mean weights multiply up
// to an estimate Ẑ of Z_λ.
//
// Ẑ is unbiased only if the ladder and the moves are fixed before the run. So
// [Run] makes two: a small pilot that tunes them, and a frozen run from fresh
// draws. For every function g, the frozen run's Ẑ·Σ W_i g(θ_i) is unbiased for
// ∫ g·exp(−λE) dπ, however badly it mixed, which is what lets [Cloud.KL] stand
// in a PAC-Bayes bound. The particles are divided among independent islands,
// whose disagreement gives [Cloud.LogZError].
//
// Particles are held and moved in single precision, so Ẑ is unbiased only up to
// that rounding, and a coordinate's posterior spread should be more than about
// 1e-5 of its size. One seed gives the same bits on any number of cores, and on
// any processor if the energy does: see package ieee.
//
// References: Del Moral, Doucet and Jasra, "Sequential Monte Carlo samplers";
// Pellatt and Sun, section 4.2.
package sampler
