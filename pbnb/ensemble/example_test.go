package ensemble_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/pbnb/pbnb/pbnb/ensemble"
)

// Two voters err on the same rows, so the tandem bound gives them one vote
// between them.
func ExampleMajority() {
	const rows = 20000
	labels, predictions := make([]string, rows), make([][]string, 4)
	for r := range labels {
		labels[r] = "sound"
		for voter, weakness := range []int{0, 0, 1, 2} {
			class := "sound"
			if r%10 == weakness {
				class = "faulty"
			}
			predictions[voter] = append(predictions[voter], class)
		}
	}
	ballots, err := ensemble.NewBallots([]string{"sound", "faulty"}, labels, predictions, nil)
	if err != nil {
		log.Fatal(err)
	}
	vote, err := ensemble.Majority().Fit(context.Background(), ballots)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", vote.Weights())
	// Output: [0.17 0.17 0.33 0.33]
}

func ExampleReadCSV() {
	ballots, err := ensemble.ReadCSV("testdata/ballots.csv", ensemble.CSVOptions{Label: "species"})
	if err != nil {
		log.Fatal(err)
	}
	vote, err := ensemble.Majority().EqualWeights().Fit(context.Background(), ballots)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d voters choose among %v\n", len(vote.Weights()), ballots.Classes())
	// Output: 3 voters choose among [ash oak]
}

func ExampleRandomForest() {
	rng := rand.New(rand.NewPCG(1, 2))
	x, labels := make([][]float64, 3000), make([]int, 3000)
	for r := range x {
		x[r] = []float64{rng.Float64(), rng.Float64()}
		if x[r][0] > x[r][1] {
			labels[r] = 1
		}
	}
	ctx := context.Background()
	forest, err := ensemble.RandomForest().Trees(30).SampleShare(0.5).Fit(ctx, x, labels)
	if err != nil {
		log.Fatal(err)
	}
	vote, err := ensemble.Majority().Fit(ctx, forest.OutOfBag())
	if err != nil {
		log.Fatal(err)
	}
	unlabelled, err := forest.Ballots([][]float64{{0.9, 0.2}, {0.3, 0.6}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(vote.Predict(unlabelled))
	fmt.Printf("error at most %.2f\n", *vote.Certificates()[0].Upper)
	// Output:
	// [1 0] <nil>
	// error at most 0.09
}

// Three alarms, with 1 for fire. The jumpy one errs most often, and costs least.
func ExampleFiniteSet() {
	const days = 100000
	fires := make([]float64, days)
	silent, calm, jumpy := make([]float64, days), make([]float64, days), make([]float64, days)
	for day := 0; day < days; day += 10 {
		jumpy[day] = 1
		if day%500 == 0 {
			fires[day], calm[day] = 1, float64(day/500%2)
		}
	}
	costs := ensemble.Costs([][]float64{{0, 5_000_000}, {2000, 0}})
	posterior, err := ensemble.FiniteSet(costs).Fit([][]float64{silent, calm, jumpy}, fires)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("costs %.0f, weights %.2f, at most %.0f a day\n", posterior.Losses, posterior.Weights, *posterior.Certificate.Upper)
	// Output:
	// costs [10000 5000 196], weights [0.00 0.00 1.00], at most 1053 a day
}
