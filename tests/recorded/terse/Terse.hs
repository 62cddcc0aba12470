-- A short run with sparks, and with parallel collections of both generations.
import GHC.Conc (par, pseq)
import System.Mem (performMajorGC)

total :: Int -> Integer
total 0 = sum (reverse [1 .. 2000])
total depth = left `par` (right `pseq` left + right)
  where
    left = total (depth - 1) + fromIntegral (length (show [1 .. 50 * depth]))
    right = total (depth - 1) + fromIntegral (length (show [2 .. 60 * depth]))

main :: IO ()
main = mapM_ (\depth -> print (total depth) >> performMajorGC) [4, 5, 6]
