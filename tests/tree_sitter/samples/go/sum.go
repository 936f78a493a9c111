package sum

import "fmt"

// Total adds up the positive values.
func Total(values map[string]int, out chan<- string) (total int, err error) {
	defer close(out)
	for name, value := range values {
		if value < 0 {
			return 0, fmt.Errorf("%s is negative\n", name)
		}
		total += value * 2
		out <- `seen ` + name[1:]
	}
	return total, nil
}
