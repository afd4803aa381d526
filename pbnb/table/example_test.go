package table_test

import (
	"fmt"
	"log"
	"math"
	"os"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/pbnb/pbnb/pbnb/table"
)

func ExampleRead() {
	loans, err := table.Read("testdata/release118.dta", table.Missing("99"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loans.Len(), loans.Names(), loans.Notes())
	// Output: 4 [status amount months trust town opened seen] [Stata file of release 118.]
}

func ExampleParse() {
	const file = "Kredite, Mai\n\nBetrag;Zins;Status\n1.250,00 €;4,5%;gut\n800,00 €;n/a;schlecht\n"
	loans, err := table.Parse(strings.NewReader(file))
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range loans.Columns() {
		fmt.Println(c.Name(), c.Kind(), c.Text(0), c.Notes())
	}
	// Output:
	// Betrag number 1250 [The decimal mark is a comma. Thousands are separated. In €.]
	// Zins number 0.045 [The decimal mark is a comma. Percentages, so 5% is 0.05. Missing values are written "n/a".]
	// Status category gut []
}

func ExampleTable_Derive() {
	loans, err := table.New(
		table.Numbers("net income", []float64{2000, math.NaN(), 800}),
		table.Categories("home", []string{"rent", "owner", "=owner"}))
	if err == nil {
		loans, err = loans.Derive("spare", "`net income` - (home == 'rent' ? 2500 : 0)")
	}
	if err == nil {
		err = loans.WriteCSV(os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// net income,home,spare
	// 2000,rent,-500
	// ,owner,
	// 800,'=owner,800
}

func ExampleFromMatrix() {
	data, err := table.FromMatrix(mat.NewDense(2, 2, []float64{1, 2, 3, 4}), "x", "y")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(data.Eval("x * y"))
	// Output: [2 12] <nil>
}

func ExampleTable_Join() {
	read := func(text string) *table.Table { return must(table.Parse(strings.NewReader(text))) }
	loans := read("customer,Amount\n7,900\n3,400\n")
	january, february := read("customer,Days\n3,0\n7,45\n"), read("customer,Days\n7,31\n7,2\n")

	payments := must(january.Append(february))
	history := must(payments.Summarise([]string{"customer"}, "payments = count()", "late = sum(Days > 30)"))
	if err := must(loans.Join(history, "customer")).WriteCSV(os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// customer,Amount,payments,late
	// 7,900,3,2
	// 3,400,1,0
}
