"""From labelled photos to varied training crops. All of it is bytes and OpenCV, for speed."""
