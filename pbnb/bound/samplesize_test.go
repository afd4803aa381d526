package bound_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
)

func TestASampleSizeKeepsItsRangeInWordsAndInJSON(t *testing.T) {
	for _, c := range []struct {
		most          *int
		words, stored string
	}{
		{new(114_200), "could be from 1300 to 120000 (a 90% range)", `"most":114200`},
		{nil, "could be as low as 1300, or no number might be enough (a 90% range)", `"most":null`},
	} {
		size := bound.SampleSize{Rows: 5432, Power: 0.8, Fewest: 1234, Most: c.most, Level: 0.9, Sample: "new rows"}
		for _, want := range []string{"about 5500 new rows would show it in 80% of studies", c.words} {
			if !strings.Contains(size.String(), want) {
				t.Errorf("%q lacks %q", size, want)
			}
		}
		stored := must(json.Marshal(size))
		var read bound.SampleSize
		err := json.Unmarshal(stored, &read)
		if err != nil || !strings.Contains(string(stored), c.stored) || !reflect.DeepEqual(read, size) {
			t.Errorf("%s was read as %#v, with error %v", stored, read, err)
		}
	}
}

func TestAdviceNeverAsksForRowsThatAStudyHas(t *testing.T) {
	size := bound.SampleSize{Rows: 500, Power: 0.8, Fewest: 100, Level: 0.9}
	for rows, want := range map[int]string{499: "about 500 rows", 500: "by chance", 900: "by chance"} {
		if got := size.After(rows); !strings.Contains(got, want) {
			t.Errorf("after %d rows: %q lacks %q", rows, got, want)
		}
	}
}

func TestOneRowIsSingular(t *testing.T) {
	size := bound.SampleSize{Rows: 1, Power: 0.8, Fewest: 1, Level: 0.9, Sample: "new rows"}
	if !strings.Contains(size.String(), "about 1 new row would") {
		t.Error(size)
	}
}
