package images_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pbnb/pbnb/pbnb/recursive/images"
)

func ExampleSet_Sample() {
	// A set usually comes from ReadFolder.
	set := &images.Set{Height: 28, Width: 28, Pixels: make([]byte, 2*28*28), Labels: []int{7, 2}, Classes: 10}
	sample, err := set.Sample(context.Background(), images.Gradients)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sample.Dims())
	// Output: 2 588
}
