(defparameter *grammar-version* "Office English (1.0)")
