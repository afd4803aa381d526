package recursive_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/recursive"
)

// clouds draws three Gaussian clouds, which overlap a little.
func clouds() *recursive.Sample {
	rng := rand.New(rand.NewPCG(1, 2))
	x, labels := mat.NewDense(4000, 10, nil), make([]int, 4000)
	x.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, x)
	for i := range labels {
		labels[i] = rng.IntN(3)
		x.Set(i, labels[i], x.At(i, labels[i])+3)
	}
	sample, err := recursive.NewSample(x, labels, 3)
	if err != nil {
		log.Fatal(err)
	}
	return sample
}

func ExampleLearn() {
	result, err := recursive.Learn(recursive.Linear(), clouds()).Steps(4).Seed(1).Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	first, last := result.Steps[0], result.Last()
	fmt.Printf("step 1, on %d rows: error at most %.2f\n", first.Rows, first.Best)
	fmt.Printf("step 4, on %d rows: error at most %.2f\n", last.Rows, last.Best)
	// Output:
	// step 1, on 4000 rows: error at most 0.11
	// step 4, on 2000 rows: error at most 0.06
}

func ExampleNetwork() {
	result, err := recursive.Learn(recursive.Network(8), clouds()).Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Last().Draws, "draws for each row; certified below 0.15:", result.Last().Best < 0.15)
	// Output: 4 draws for each row; certified below 0.15: true
}

// The statistics may come from any program that keeps to the split.
func ExampleBound() {
	steps, err := recursive.Bound([]recursive.Statistics{
		{Rows: 60000, KL: 113.81, Loss: 0.3058, Draws: 1},
		{Rows: 30000, KL: 149.52, Loss: 0.2427, Worse: 0.0569, Better: 0.12, Draws: 1},
	}, 0.5, 0.025, 0.01)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("γ = 0.5: %.4f, best γ: %.4f\n", steps[1].Bound, steps[1].Best)
	// Output: γ = 0.5: 0.3235, best γ: 0.2982
}

func ExampleExcessBound() {
	s := recursive.Statistics{Rows: 50857, KL: 236.97, Worse: 0.0312, Better: 0.0096, Draws: 1}
	upper, err := recursive.ExcessBound(s, 0.0926, 0.025, 0.01)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", upper)
	// Output: 0.149
}
