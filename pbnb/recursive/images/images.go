// Package images reads labelled grey images in the IDX format of MNIST and
// Fashion-MNIST, and turns them into samples for package recursive.
//
// Each feature map is fixed, and looks at one image at a time. So none is learnt
// from the data, and a certificate may count every image.
package images

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pbnb/pbnb/pbnb/recursive"
)

// A Set is a list of labelled images of one size.
type Set struct {
	Height, Width int
	Pixels        []byte // Image after image, row after row.
	Labels        []int  // From 0 to Classes−1.
	Classes       int
}

// readSet reads a file of images and a file of their labels.
func readSet(imagePath, labelPath string) (*Set, error) {
	dims, pixels, err := readFile(imagePath, 3, "images")
	if err != nil {
		return nil, err
	}
	_, labels, err := readFile(labelPath, 1, "labels")
	if err != nil {
		return nil, err
	}
	if len(labels) != dims[0] {
		return nil, fmt.Errorf("images: %s has %d images and %s has %d labels: want files that belong together",
			imagePath, dims[0], labelPath, len(labels))
	}
	set := &Set{
		Height:  dims[1],
		Width:   dims[2],
		Pixels:  pixels,
		Labels:  make([]int, len(labels)),
		Classes: int(slices.Max(labels)) + 1,
	}
	for i, label := range labels {
		set.Labels[i] = int(label)
	}
	return set, nil
}

// ReadFolder reads the four files of MNIST, or of a set that uses its names:
// train-images-idx3-ubyte, train-labels-idx1-ubyte and the same with t10k for
// train. Each may end in .gz, and may have a dot before idx. Classes is set to
// one more than the largest label.
//
// A file that is shorter or longer than its header says is refused, and so is
// one with more than 1 GiB of data.
func ReadFolder(dir string) (train, test *Set, err error) {
	find := func(stem, kind string) string {
		for _, name := range []string{stem + "-" + kind + ".gz", stem + "." + kind, stem + "." + kind + ".gz"} {
			if _, err := os.Stat(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
				return filepath.Join(dir, name)
			}
		}
		return filepath.Join(dir, stem+"-"+kind)
	}
	if train, err = readSet(find("train-images", "idx3-ubyte"), find("train-labels", "idx1-ubyte")); err != nil {
		return nil, nil, err
	}
	if test, err = readSet(find("t10k-images", "idx3-ubyte"), find("t10k-labels", "idx1-ubyte")); err != nil {
		return nil, nil, err
	}
	test.Classes = max(train.Classes, test.Classes)
	train.Classes = test.Classes
	return train, test, nil
}

func readFile(path string, rank int, what string) (dims []int, data []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, fmt.Errorf("images: %w", err)
	}
	defer func() { _ = file.Close() }()
	if dims, data, err = readIDX(file, maxBytes); err != nil {
		return nil, nil, fmt.Errorf("images: %s: %w", path, err)
	}
	if len(dims) != rank {
		return nil, nil, fmt.Errorf("images: %s has the dimensions %v, and %s need %d: "+
			"check that each file has its right name", path, dims, what, rank)
	}
	return dims, data, nil
}

// Sample applies a feature map to every image. It takes four bytes for each
// feature of each image.
func (s *Set) Sample(ctx context.Context, features Features) (*recursive.Sample, error) {
	const maxSide = 1 << 12
	if s == nil || ctx == nil {
		return nil, errors.New("images: Sample: the set or the context is nil: use Read and context.Background")
	}
	if s.Height < 1 || s.Width < 1 || s.Height > maxSide || s.Width > maxSide {
		return nil, fmt.Errorf("images: Sample: the images are %d by %d: want sides of 1 to %d pixels",
			s.Height, s.Width, maxSide)
	}
	size := s.Height * s.Width
	if len(s.Pixels) != len(s.Labels)*size {
		return nil, fmt.Errorf("images: Sample: %d pixels for %d labels: want %d for each",
			len(s.Pixels), len(s.Labels), size)
	}
	width, apply, err := features.mapper(s.Height, s.Width)
	if err != nil {
		return nil, err
	}
	image := newPlane(s.Height, s.Width)
	return recursive.NewSampleFunc(width, func(i int, dst []float32) error {
		for j, p := range s.Pixels[i*size:][:size] {
			image.at[j] = float32(p) / 255
		}
		apply(dst, image)
		standardise(dst)
		return ctx.Err()
	}, s.Labels, s.Classes)
}
