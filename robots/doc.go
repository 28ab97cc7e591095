// Package robots reads robots.txt files and says exactly what they permit.
//
// [Parse] a file once, choose an agent's group with [File.For], and ask
// [Rules.Decide] about each URL:
//
//	rules := robots.Parse(body).For(robots.LookupAgent("Googlebot"))
//	if d := rules.Decide("/admin/users?page=2"); !d.Allowed {
//		fmt.Println("blocked by line", d.Line, d.Rule)
//	}
//
// A [File] and its [Rules] are safe to share between goroutines. The package
// uses only the standard library and does no I/O: package robotscache fetches
// files and knows what a failed fetch means.
package robots
