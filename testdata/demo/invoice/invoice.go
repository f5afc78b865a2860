// Package invoice prints invoices.
package invoice

import (
	"bufio"
	"fmt"
	"io"
)

// Print writes one line for each price, in cents, and their total.
func Print(out io.Writer, prices []int) error {
	w := bufio.NewWriter(out)
	total := 0
	for _, price := range prices {
		if price < 0 {
			return fmt.Errorf("negative price %d", price)
		}
		fmt.Fprintln(w, price)
		total += price
	}
	fmt.Fprintln(w, "total", total)
	return w.Flush()
}
