package main

import (
	"errors"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// exact lists, for the numerical packages, the functions and methods that round
// each result at most once, or only move numbers about.
var exact = map[string]string{
	"math": `Abs Ceil Copysign FMA Float32bits Float32frombits Float64bits Float64frombits Floor Frexp Inf IsInf IsNaN
		Ldexp Max Min Mod Modf NaN Nextafter Pow10 Round RoundToEven Signbit Sqrt Trunc`,
	gonum + "floats": `Add AddConst AddTo Argsort ArgsortStable Count Div DivTo Equal HasNaN Max MaxIdx Min MinIdx
		Mul MulTo Scale ScaleTo Sub SubTo`,
	gonum + "mat": `AddSym At DenseCopyOf Dims NewDense NewSymDense NewTriDense RawMatrix RawRowView RawSymmetric
		RawTriangular ScaleSym ScaleTri Set SetSym SetTri SymmetricDim T Trace Triangle`,
	gonum + "stat": `Quantile`,
}

const gonum = "gonum.org/v1/gonum/"

func isLoose(f *types.Func) bool {
	switch path := f.Pkg().Path(); {
	case path == "math" || path == "math/cmplx" || strings.HasPrefix(path, gonum):
		return !slices.Contains(strings.Fields(exact[path]), f.Name())
	case strings.HasPrefix(path, "math/rand"):
		return f.Name() == "NormFloat64" || f.Name() == "ExpFloat64"
	}
	return false
}

// looseCalls finds the uses of functions that are not known to be exact.
func looseCalls(patterns []string) (found []finding, err error) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax}, patterns...)
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the module does not compile")
	}
	for _, p := range loaded {
		for name, object := range p.TypesInfo.Uses {
			if f, ok := object.(*types.Func); ok && f.Pkg() != nil && isLoose(f) {
				at := p.Fset.Position(name.Pos())
				found = append(found, finding{at.Filename, at.Line, f.Pkg().Name() + "." + f.Name() + " may depend on the processor: use package arith or ieee"})
			}
		}
	}
	return found, nil
}
