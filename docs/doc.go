// Package docs holds the manual, and the tests that keep its code and its links true.
package docs
